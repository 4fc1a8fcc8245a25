/** Moves money through the pool while servers and links fail, then checks the books. */
@NullMarked
package dev.penstock.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
