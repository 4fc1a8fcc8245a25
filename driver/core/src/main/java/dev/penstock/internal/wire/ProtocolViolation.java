package dev.penstock.internal.wire;

/** The peer sent something that PostgreSQL would not, so nothing after it can be trusted. */
public final class ProtocolViolation extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ProtocolViolation(String what) {
    super(what);
  }
}
