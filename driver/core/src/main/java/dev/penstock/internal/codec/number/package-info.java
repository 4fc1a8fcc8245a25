/** The wire formats of integers, floats, numeric and money. */
@NullMarked
package dev.penstock.internal.codec.number;

import org.jspecify.annotations.NullMarked;
