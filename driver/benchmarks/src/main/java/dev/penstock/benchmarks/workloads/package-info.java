/** The ten benchmarks with which the PG2 driver was announced. */
@NullMarked
package dev.penstock.benchmarks.workloads;

import org.jspecify.annotations.NullMarked;
