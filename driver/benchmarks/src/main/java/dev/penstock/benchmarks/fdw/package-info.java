/** The suite that prices postgres_fdw. */
@NullMarked
package dev.penstock.benchmarks.fdw;

import org.jspecify.annotations.NullMarked;
