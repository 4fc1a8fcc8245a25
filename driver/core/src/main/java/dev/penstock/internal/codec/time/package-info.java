/** The wire formats of dates, times and intervals. */
@NullMarked
package dev.penstock.internal.codec.time;

import org.jspecify.annotations.NullMarked;
