/** Failures, durations and logging, which every layer needs. */
@NullMarked
package dev.penstock.internal.common;

import org.jspecify.annotations.NullMarked;
