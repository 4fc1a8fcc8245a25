package dev.penstock.benchmarks.fdw;

/**
 * What the clients do.
 *
 * @param writes whether it is pgbench's TPC-B-like transfer, or else its select of one balance
 */
record Work(boolean writes, int connections) {
  String kind() {
    return writes ? "read-write" : "read-only";
  }

  String name() {
    return kind() + "-" + connections;
  }
}
