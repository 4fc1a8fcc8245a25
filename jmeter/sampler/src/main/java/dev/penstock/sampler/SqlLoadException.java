package dev.penstock.sampler;

/** A load that cannot start. The message is one line, with no password and no argument's value. */
public final class SqlLoadException extends RuntimeException {
  SqlLoadException(String message) {
    super(message.replaceAll("\\s+", " "));
  }
}
