/** The suite of large reads and writes. */
@NullMarked
package dev.penstock.benchmarks.data;

import org.jspecify.annotations.NullMarked;
