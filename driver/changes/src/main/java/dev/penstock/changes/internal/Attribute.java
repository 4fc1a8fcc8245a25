package dev.penstock.changes.internal;

import org.jspecify.annotations.Nullable;

/**
 * A column as a Relation message gives it.
 *
 * @param baseType the name of its type, or of the one under its domain, unless that is built in
 */
record Attribute(String name, boolean isKey, int type, int modifier, @Nullable String baseType) {}
