package dev.penstock.internal.adba;

import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.internal.codec.Unicode;
import dev.penstock.internal.net.ConnectionSettings;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.AdbaSessionProperty.Caching;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** A session's properties, resolved and frozen. */
final class SessionSettings {
  private final Map<SessionProperty, @Nullable Object> values = new LinkedHashMap<>();
  private final Map<SessionProperty, @Nullable Object> custom;
  private final ConnectionUrl url;
  private final UrlOptions options;
  private final ConnectionSettings connection;

  /** What was set outright beats the URL's options, which beat the DataSource's defaults. */
  SessionSettings(
      Map<SessionProperty, @Nullable Object> defaults,
      Map<SessionProperty, @Nullable Object> explicit,
      boolean urlIsTheDataSources) {
    values.putAll(defaults);
    values.putAll(explicit);
    if (!(values.get(AdbaSessionProperty.URL) instanceof String text)) {
      throw new IllegalArgumentException("There is no URL. Give one to the DataSource's builder.");
    }
    url = ConnectionUrl.parse(text);
    options = new UrlOptions(url, values.keySet());
    if (!urlIsTheDataSources && !options.dataSource.isEmpty()) {
      throw new IllegalArgumentException(
          "Only the DataSource's own URL can set " + options.dataSource.keySet() + ".");
    }
    values.putAll(options.session);
    values.putAll(explicit);
    custom = new LinkedHashMap<>(values);
    UrlOptions.SESSION_PROPERTIES.forEach(custom::remove);
    // One that is only registered, and has no default, has nothing to configure.
    custom
        .entrySet()
        .removeIf(entry -> entry.getValue() == null && !explicit.containsKey(entry.getKey()));
    connection = connectionSettings();
  }

  private ConnectionSettings connectionSettings() {
    Map<String, String> startup = new HashMap<>();
    startup.put("application_name", text(PenstockSessionProperty.APPLICATION_NAME));
    if (!url.database().isEmpty()) {
      startup.put("database", sendable("The database's name", url.database()));
    }
    // As login settings these cover autocommit too, and outlive the pool's RESET ALL.
    if (get(AdbaSessionProperty.READ_ONLY, Boolean.class)) {
      startup.put("default_transaction_read_only", "on");
    }
    if (values.get(AdbaSessionProperty.TRANSACTION_ISOLATION) instanceof TransactionIsolation level
        && level != TransactionIsolation.NONE) {
      String name = level.name().replace('_', ' ').toLowerCase(Locale.ROOT);
      startup.put("default_transaction_isolation", name);
    }
    return new ConnectionSettings(
        url.host(),
        url.port(),
        isSet(AdbaSessionProperty.USER)
            ? text(AdbaSessionProperty.USER)
            : System.getProperty("user.name"),
        isSet(AdbaSessionProperty.PASSWORD) ? text(AdbaSessionProperty.PASSWORD) : null,
        Map.copyOf(startup),
        get(PenstockSessionProperty.CONNECT_TIMEOUT, Duration.class),
        networkTimeout(),
        get(PenstockSessionProperty.STATEMENT_CACHE_SIZE, Integer.class));
  }

  private Duration networkTimeout() {
    Duration limit = get(AdbaSessionProperty.NETWORK_TIMEOUT, Duration.class);
    return limit.equals(AdbaSessionProperty.NETWORK_TIMEOUT.defaultValue()) ? Duration.ZERO : limit;
  }

  private boolean isSet(SessionProperty property) {
    return values.get(property) != null;
  }

  private <T> T get(SessionProperty property, Class<T> type) {
    return type.cast(Objects.requireNonNullElse(values.get(property), property.defaultValue()));
  }

  private String text(SessionProperty property) {
    return sendable(property.name(), get(property, String.class));
  }

  private static String sendable(String what, String text) {
    if (!Unicode.fitsCString(text)) {
      throw new IllegalArgumentException(what + " holds a NUL or half of a surrogate pair.");
    }
    return text;
  }

  ConnectionSettings connection() {
    return connection;
  }

  /** The DataSource's properties that the URL sets. */
  Map<DataSourceProperty, @Nullable Object> dataSourceOptions() {
    return options.dataSource;
  }

  /** The application's own properties. */
  Map<SessionProperty, @Nullable Object> custom() {
    return custom;
  }

  @Nullable Executor executor() {
    return (Executor) values.get(AdbaSessionProperty.EXECUTOR);
  }

  boolean fresh() {
    return get(AdbaSessionProperty.CACHING, Caching.class) == Caching.NEW;
  }

  boolean commitOnClose() {
    return get(AdbaSessionProperty.COMMIT_ON_CLOSE, Boolean.class);
  }

  boolean skipAfterFailure() {
    return get(PenstockSessionProperty.SKIP_AFTER_FAILURE, Boolean.class);
  }

  Duration acquireTimeout() {
    return get(PenstockSessionProperty.ACQUIRE_TIMEOUT, Duration.class);
  }

  Backlog newBacklog() {
    return new Backlog(
        get(PenstockSessionProperty.MAX_QUEUED_OPERATIONS, Integer.class),
        get(PenstockSessionProperty.MAX_QUEUED_BYTES, Long.class));
  }

  /** What is set or in effect by default, less anything sensitive. */
  Map<SessionProperty, Object> visible() {
    Map<SessionProperty, Object> visible = new LinkedHashMap<>();
    for (SessionProperty property : UrlOptions.SESSION_PROPERTIES) {
      // Left unset, these two do not take their declared defaults.
      if (property != AdbaSessionProperty.EXECUTOR
          && property != AdbaSessionProperty.TRANSACTION_ISOLATION) {
        visible.compute(property, (same, none) -> property.defaultValue());
      }
    }
    values.forEach(
        (property, value) ->
            visible.compute(property, (same, old) -> PropertyValues.copyOf(value)));
    visible.put(AdbaSessionProperty.URL, options.shownUrl);
    visible.put(AdbaSessionProperty.USER, connection.user());
    visible.keySet().removeIf(SessionProperty::isSensitive);
    return Collections.unmodifiableMap(visible);
  }
}
