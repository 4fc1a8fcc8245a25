package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.client.Address;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;

/** Reads the text of {@code --host}. */
final class RemoteHost {
  private static final String SCHEME = "postgresql://";
  private static final String FORM =
      "--host takes [USER@]HOST[:PORT][/DATABASE]. Put a password in ~/.pgpass.";

  private RemoteHost() {}

  /** What is left out has libpq's default. No error quotes the text, which may hold a password. */
  static Address parse(String text) {
    URI uri;
    try {
      uri = new URI(text.startsWith(SCHEME) ? text : SCHEME + text);
    } catch (URISyntaxException quotesTheText) {
      throw new IllegalArgumentException(FORM);
    }
    String user = Objects.requireNonNullElse(uri.getUserInfo(), System.getProperty("user.name"));
    Arguments.require(uri.getHost() != null && uri.getQuery() == null, FORM);
    String database = uri.getPath().length() > 1 ? uri.getPath().substring(1) : user;
    // The names go unquoted into three kinds of connection string.
    Arguments.require((user + database).matches("[\\w.-]+"), FORM);
    return new Address(uri.getHost(), uri.getPort() < 0 ? 5432 : uri.getPort(), database, user);
  }
}
