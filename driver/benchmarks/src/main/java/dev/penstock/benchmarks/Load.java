package dev.penstock.benchmarks;

/**
 * How a connection is kept busy: by lanes, each with one request in flight.
 *
 * @param threads whether each lane is a thread that waits for its answer; otherwise each completion
 *     submits the lane's next request
 * @param size the units of work in one request
 */
record Load(Workload workload, int lanes, boolean threads, int size) {
  static Load inFlight(int requests, Workload workload) {
    return new Load(workload, requests, false, workload.fullSize);
  }

  static Load waitingThreads(int threads, Workload workload) {
    return new Load(workload, threads, true, workload.fullSize);
  }

  boolean reads() {
    return workload.table != null;
  }

  boolean recordsLatency() {
    return workload == Workload.TIMED_ECHO;
  }
}
