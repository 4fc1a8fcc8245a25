package dev.penstock.loadtest;

import java.io.Serializable;
import java.util.concurrent.TimeUnit;

/** When a thread has done its part of a run: after so many requests, or after so much time. */
record Quota(long requests, long nanos) implements Serializable {
  static Quota requests(int requests) {
    return new Quota(requests, Long.MAX_VALUE);
  }

  static Quota millis(int millis) {
    return new Quota(Long.MAX_VALUE, TimeUnit.MILLISECONDS.toNanos(millis));
  }

  boolean isTimed() {
    return nanos != Long.MAX_VALUE;
  }

  boolean isMet(long requestsDone, long nanosPassed) {
    return requestsDone >= requests || nanosPassed >= nanos;
  }

  @Override
  public String toString() {
    return isTimed() ? nanos / 1e9 + " s" : requests + " requests a thread";
  }
}
