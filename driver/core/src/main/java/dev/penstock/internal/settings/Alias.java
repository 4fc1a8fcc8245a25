package dev.penstock.internal.settings;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.penstock.config.PenstockSessionProperty;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import jdk.incubator.sql2.AdbaDataSourceProperty;
import jdk.incubator.sql2.AdbaSessionProperty;
import org.jspecify.annotations.Nullable;

/**
 * Another driver's name for an option, with that driver's values and units. Where a string has
 * both, the option's own name wins.
 *
 * @param target an {@link Option} or a property
 * @param translation gives the target's value, or null if the alias asks for nothing
 */
record Alias(String key, Object target, Function<Given, @Nullable String> translation) {
  // pgjdbc tells servers apart by whether they accept writes.
  private static final Map<String, String> SERVER_TYPES =
      Map.of(
          "any", "any",
          "primary", "read-write",
          "master", "read-write",
          "secondary", "read-only",
          "slave", "read-only",
          "preferSecondary", "prefer-standby",
          "preferSlave", "prefer-standby");

  static final List<Alias> ALL =
      List.of(
          new Alias("requiressl", Option.SSLMODE, given -> given.flag() ? "require" : null),
          new Alias("database", Option.DBNAME, Given::value),
          // pgjdbc
          new Alias(
              "ssl",
              Option.SSLMODE,
              given -> given.value().isEmpty() || given.flag() ? "verify-full" : null),
          new Alias("targetServerType", Option.TARGET_SESSION_ATTRS, Alias::serverType),
          new Alias("tcpKeepAlive", Option.KEEPALIVES, Given::value),
          new Alias("loginTimeout", PenstockSessionProperty.CONNECT_TIMEOUT, Given::value),
          new Alias("socketTimeout", AdbaSessionProperty.NETWORK_TIMEOUT, Alias::seconds),
          new Alias(
              "prepareThreshold",
              PenstockSessionProperty.STATEMENT_CACHE_SIZE,
              given -> given.number() == 0 ? "0" : null),
          // Prisma
          new Alias("pgbouncer", Option.TRANSACTION_POOLING, Given::value),
          new Alias(
              "schema",
              Option.CURRENT_SCHEMA,
              given -> '"' + given.value().replace("\"", "\"\"") + '"'),
          new Alias("connection_limit", AdbaDataSourceProperty.MAX_RESOURCES, Given::value),
          new Alias(
              "pool_timeout",
              PenstockSessionProperty.ACQUIRE_TIMEOUT,
              given -> given.duration(SECONDS).isZero() ? "36500d" : seconds(given)));

  private static String seconds(Given given) {
    return given.duration(SECONDS).toMillis() + "ms";
  }

  private static String serverType(Given given) {
    String type = given.oneOf(SERVER_TYPES.keySet().stream().sorted().toList());
    return Objects.requireNonNull(SERVER_TYPES.get(type));
  }
}
