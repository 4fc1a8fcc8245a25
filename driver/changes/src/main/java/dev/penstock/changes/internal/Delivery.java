package dev.penstock.changes.internal;

/** How transactions reach the consumer. It is called on the stream's thread. */
interface Delivery {
  /** What a consumer threw, which ends the stream even if it looks like a lost connection. */
  final class ConsumerFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ConsumerFailure(Throwable cause) {
      super(null, cause, false, false);
    }
  }

  /** Reads a transaction to its end for the consumer, and records that it did. */
  void deliver(Incoming transaction, Progress progress);
}
