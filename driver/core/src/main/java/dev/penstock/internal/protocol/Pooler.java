package dev.penstock.internal.protocol;

import java.util.Map;

/**
 * A pooler such as PgBouncer, which may give each transaction another server process.
 *
 * @param settings what would otherwise be set at login, and so is set in each transaction
 */
public record Pooler(Map<String, String> settings) {}
