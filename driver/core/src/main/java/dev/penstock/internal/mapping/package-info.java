/** Rows to objects, and arguments to values, exactly or not at all. */
@NullMarked
package dev.penstock.internal.mapping;

import org.jspecify.annotations.NullMarked;
