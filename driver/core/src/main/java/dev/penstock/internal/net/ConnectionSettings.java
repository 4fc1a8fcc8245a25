package dev.penstock.internal.net;

import dev.penstock.api.ServerAddress;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.protocol.Pooler;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * All that makes one connection differ from another.
 *
 * @param startup the database and the server settings to log in with
 * @param pooler what stands between the driver and the server, if anything
 * @param networkTimeout how long the server may be silent while a reply is due; zero is unlimited
 * @param spinNanos how long its thread polls before it sleeps
 */
public record ConnectionSettings(
    Route route,
    Credentials credentials,
    Tls tls,
    Map<String, String> startup,
    Pooler pooler,
    Duration networkTimeout,
    long spinNanos,
    int statementCacheSize,
    TypeSettings types) {

  /** The same with this time zone at login, unless it has one. */
  public ConnectionSettings withDefaultZone(String zone) {
    if (startup.containsKey("timezone")
        || startup.getOrDefault("options", "").toLowerCase(Locale.ROOT).contains("timezone")) {
      return this;
    }
    Map<String, String> more = new HashMap<>(startup);
    more.put("timezone", zone);
    return new ConnectionSettings(
        route,
        credentials,
        tls,
        Map.copyOf(more),
        pooler,
        networkTimeout,
        spinNanos,
        statementCacheSize,
        types);
  }

  /**
   * The same for the primary among the hosts, with these parameters in the startup message. A
   * replication connection has no network timeout, since a healthy one can be silent for long.
   */
  public ConnectionSettings onPrimary(Map<String, String> parameters) {
    Map<String, String> more = new HashMap<>(startup);
    more.putAll(parameters);
    return new ConnectionSettings(
        new Route(
            route.hosts(),
            HostKind.PRIMARY,
            route.shuffled(),
            route.connectTimeout(),
            route.cancelTimeout(),
            route.tcp()),
        credentials,
        tls,
        Map.copyOf(more),
        pooler,
        more.containsKey("replication") ? Duration.ZERO : networkTimeout,
        spinNanos,
        statementCacheSize,
        types);
  }

  String database() {
    return startup.getOrDefault("database", credentials.user());
  }

  public ServerAddress address() {
    Host first = route.hosts().get(0);
    return new ServerAddress(first.label(), first.port(), database());
  }

  /** The servers and the database, and never the password. */
  @Override
  public String toString() {
    return route.hosts().stream().map(Host::toString).collect(Collectors.joining(","))
        + "/"
        + database();
  }
}
