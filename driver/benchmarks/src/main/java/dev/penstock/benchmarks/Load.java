package dev.penstock.benchmarks;

/**
 * How a connection is kept busy: by lanes, each with one request in flight.
 *
 * @param threads whether each lane is a thread that waits for its answer; otherwise each completion
 *     submits the lane's next request
 */
record Load(Workload workload, int lanes, boolean threads) {
  static Load inFlight(int requests, Workload workload) {
    return new Load(workload, requests, false);
  }

  static Load waitingThreads(int threads, Workload workload) {
    return new Load(workload, threads, true);
  }
}
