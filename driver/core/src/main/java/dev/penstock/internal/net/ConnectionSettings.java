package dev.penstock.internal.net;

import dev.penstock.internal.codec.TypeSettings;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that makes one connection differ from another.
 *
 * @param startup the database and the server settings to log in with
 * @param connectTimeout zero is unlimited
 * @param networkTimeout how long the server may be silent while a reply is due; zero is unlimited
 */
public record ConnectionSettings(
    String host,
    int port,
    String user,
    @Nullable String password,
    Map<String, String> startup,
    Duration connectTimeout,
    Duration networkTimeout,
    int statementCacheSize,
    TypeSettings types) {

  /** The server and the database, and never the password. */
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host)
        + (":" + port + "/" + startup.getOrDefault("database", user));
  }
}
