/** The suite that checks that costs grow in line with the work. */
@NullMarked
package dev.penstock.benchmarks.scale;

import org.jspecify.annotations.NullMarked;
