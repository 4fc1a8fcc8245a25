package dev.penstock.api;

/** A subscription to a channel. */
public interface Listening extends AutoCloseable {
  /** Ends the subscription. No callback starts after this returns. */
  @Override
  void close();
}
