package dev.penstock.testkit;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Springs a fault, once, when a number of bytes have gone one way through a {@link Relay}. */
final class Tripwire {
  private @Nullable Fault fault;
  private long remaining;

  synchronized void set(long count, Fault fault) {
    if (count < 0) {
      throw new IllegalArgumentException("A number of bytes cannot be negative: " + count);
    }
    this.fault = fault;
    remaining = count;
  }

  /** Writes as many of a link's next {@code length} bytes as come before the fault. */
  void pass(RelayLink link, int length, Output output) throws IOException {
    int allowed = length;
    Fault sprung = null;
    synchronized (this) {
      if (fault != null) {
        allowed = (int) Math.min(length, remaining);
        remaining -= allowed;
        if (remaining == 0) {
          sprung = fault;
          fault = null;
        }
      }
    }
    output.write(allowed);
    if (sprung != null) {
      sprung.strike(link);
    }
  }

  interface Fault {
    void strike(RelayLink link) throws IOException;
  }

  interface Output {
    void write(int length) throws IOException;
  }
}
