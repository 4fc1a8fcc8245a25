/** Change streams, against other readers of a replication slot. */
@NullMarked
package dev.penstock.benchmarks.changes;

import org.jspecify.annotations.NullMarked;
