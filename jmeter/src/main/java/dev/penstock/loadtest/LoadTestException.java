package dev.penstock.loadtest;

/** A failure whose message tells the user all there is to know. */
final class LoadTestException extends RuntimeException {
  LoadTestException(String message) {
    super(message);
  }
}
