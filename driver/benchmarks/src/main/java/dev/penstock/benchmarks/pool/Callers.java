package dev.penstock.benchmarks.pool;

/** How a case's requests are made. */
enum Callers {
  /** Each caller is a thread that waits for its answer, and then asks again. */
  THREADS,
  /** The same on virtual threads, which start with the turn. */
  VIRTUAL_THREADS,
  /** Each answer starts its caller's next request. */
  CALLBACKS,
  /** One thread starts a request for each caller, and the next burst when all have ended. */
  BURSTS;

  boolean waitForAnswers() {
    return this == THREADS || this == VIRTUAL_THREADS;
  }
}
