package dev.penstock.internal.protocol.auth;

/**
 * A password, and where it was found.
 *
 * @param origin such as "PGPASSWORD" or "the URL"
 */
public record Password(String text, String origin) {
  @Override
  public String toString() {
    return "a password from " + origin;
  }
}
