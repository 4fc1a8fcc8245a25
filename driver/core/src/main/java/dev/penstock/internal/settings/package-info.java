/** Resolves connection strings, the environment and properties into frozen settings. */
@NullMarked
package dev.penstock.internal.settings;

import org.jspecify.annotations.NullMarked;
