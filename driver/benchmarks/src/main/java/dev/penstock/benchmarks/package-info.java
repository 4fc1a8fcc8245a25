/** The harness: it gives each contender a JVM, lets them take turns, and reports. */
@NullMarked
package dev.penstock.benchmarks;

import org.jspecify.annotations.NullMarked;
