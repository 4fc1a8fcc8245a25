package dev.penstock.testkit;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongSupplier;

/** Passes bytes on in packets, each once a link of some bandwidth would have carried all of it. */
final class Throttle implements RelayLink.Sink {
  private static final int PACKET_BYTES = 1460;
  private static final long BIT_NANOS_A_BYTE = Byte.SIZE * 1_000_000_000L;

  private final LongSupplier bitsPerSecond;
  private final RelayLink.Sink sink;

  /** A bandwidth of zero is no limit. */
  Throttle(LongSupplier bitsPerSecond, RelayLink.Sink sink) {
    this.bitsPerSecond = bitsPerSecond;
    this.sink = sink;
  }

  @Override
  public void accept(byte[] bytes, int length) throws IOException, InterruptedException {
    long bandwidth = bitsPerSecond.getAsLong();
    if (bandwidth == 0 || length <= 0) {
      sink.accept(bytes, length);
      return;
    }
    // Each packet is due by the first one's start, so that late wake-ups do not add up.
    long start = System.nanoTime();
    for (int from = 0; from < length; from += PACKET_BYTES) {
      int to = Math.min(length, from + PACKET_BYTES);
      DelayLine.sleepUntil(start + to * BIT_NANOS_A_BYTE / bandwidth);
      sink.accept(Arrays.copyOfRange(bytes, from, to), to - from);
    }
  }
}
