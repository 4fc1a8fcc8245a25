package dev.penstock.spring;

import dev.penstock.api.Database;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The starter's properties. An IDE shows what is said of them here.
 *
 * @param url Connection string, such as postgresql://user:password@host:5432/database.
 * @param username Role to log in as, instead of the URL's.
 * @param password Password of the role, instead of the URL's.
 * @param maxConnections Size of the pool. Without it, the URL's max_resources, or else 10.
 * @param acquireTimeout How long work may wait for a connection. Without it, the URL's
 *     acquire_timeout, or else 30s.
 * @param options Options for each connection, such as sslmode, instead of the URL's.
 * @param settings Server settings for each connection, such as statement_timeout.
 * @param healthTimeout How long the health indicator waits for the server's answer.
 * @param shutdownTimeout How long shutdown waits for the work that was submitted.
 */
@ConfigurationProperties(PenstockProperties.PREFIX)
record PenstockProperties(
    @Nullable String url,
    @Nullable String username,
    @Nullable String password,
    @Nullable Integer maxConnections,
    @Nullable Duration acquireTimeout,
    @DefaultValue Map<String, String> options,
    @DefaultValue Map<String, String> settings,
    @DefaultValue("2s") Duration healthTimeout,
    @DefaultValue("20s") Duration shutdownTimeout) {
  static final String PREFIX = "penstock";

  PenstockProperties {
    requirePositive("health-timeout", healthTimeout);
    requirePositive("shutdown-timeout", shutdownTimeout);
  }

  private static void requirePositive(String name, Duration limit) {
    if (limit.toMillis() < 1) {
      throw new SettingsException(PREFIX + "." + name + " must be at least 1ms.");
    }
  }

  void applyTo(Database.Builder builder) {
    if (url == null || url.isBlank()) {
      throw new SettingsException(
          "penstock.url is empty. Give it as postgresql://user:password@host:5432/database.");
    }
    // A password may look like anything, and the server refuses a wrong one.
    requireResolved("url", url);
    requireResolved("username", username);
    options.forEach((key, value) -> requireResolved("options." + key, value));
    settings.forEach((name, value) -> requireResolved("settings." + name, value));

    apply("url", url.strip(), builder::url);
    apply("username", username, builder::user);
    apply("password", password, builder::password);
    apply("max-connections", maxConnections, builder::maxConnections);
    apply("acquire-timeout", acquireTimeout, builder::acquireTimeout);
    // Spring's habit is a dash between words, and it turns a variable's underscores into dots.
    options.forEach((key, value) -> builder.option(key.replaceAll("[-.]", "_"), value));
    settings.forEach((name, value) -> builder.setting(name.replace('-', '_'), value));
  }

  /** Spring leaves a placeholder that it cannot resolve as it is. */
  private static void requireResolved(String name, @Nullable String value) {
    if (value != null && value.matches("(?s).*\\$\\{[\\w.-]+}.*")) {
      throw new SettingsException(
          PREFIX + "." + name + " names a variable that is not set. Set it.");
    }
  }

  /** An empty value, as from a placeholder with an empty default, counts as none. */
  private static <T> void apply(String name, @Nullable T value, Consumer<T> setter) {
    try {
      if (value != null && !value.equals("")) {
        setter.accept(value);
      }
    } catch (IllegalArgumentException e) {
      throw new SettingsException(PREFIX + "." + name + " is not valid. " + e.getMessage(), e);
    }
  }

  /** A record would show the password. */
  @Override
  public String toString() {
    return "PenstockProperties";
  }
}
