package dev.penstock.benchmarks.client;

/**
 * How a connection is kept busy: by lanes, each with one request in flight.
 *
 * @param threads whether each lane is a thread that waits for its answer; otherwise each completion
 *     submits the lane's next request
 * @param size the units of work in one request
 */
public record Load(Workload workload, int lanes, boolean threads, int size) {
  public static Load inFlight(int requests, Workload workload) {
    return new Load(workload, requests, false, 1);
  }

  public static Load waitingThreads(int threads, Workload workload) {
    return new Load(workload, threads, true, 1);
  }

  /** One request at a time, of many rows. */
  public static Load bulk(int rows, Workload workload) {
    return new Load(workload, 1, false, rows);
  }
}
