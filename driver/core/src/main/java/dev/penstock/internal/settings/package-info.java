/** Resolves URLs and properties into frozen settings. */
@NullMarked
package dev.penstock.internal.settings;

import org.jspecify.annotations.NullMarked;
