/** A pool against a pool, under many callers. */
@NullMarked
package dev.penstock.benchmarks.pool;

import org.jspecify.annotations.NullMarked;
