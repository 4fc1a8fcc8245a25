package dev.penstock.internal.settings;

import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.Unicode;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.net.Credentials;
import dev.penstock.internal.net.Host;
import dev.penstock.internal.net.HostKind;
import dev.penstock.internal.net.Keepalive;
import dev.penstock.internal.net.Passwords;
import dev.penstock.internal.net.Route;
import dev.penstock.internal.net.Tls;
import dev.penstock.internal.protocol.LoginRules;
import dev.penstock.internal.protocol.Password;
import dev.penstock.type.JsonCodec;
import dev.penstock.type.TypeCodec;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.AdbaSessionProperty.Caching;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** A session's properties, resolved and frozen. */
public final class SessionSettings {
  /** The startup message gives these names another meaning, or the driver depends on them. */
  private static final Set<String> NOT_SETTINGS =
      Set.of("", "user", "database", "replication", "client_encoding");

  private static final Tls PLAIN =
      new Tls(
          Tls.Mode.DISABLE,
          false,
          host -> {
            throw new IOException("TLS is off");
          });

  private record FixedPassword(@Nullable Password password) implements Passwords {
    @Override
    public @Nullable Password find(Host host) {
      return password;
    }
  }

  private final Map<SessionProperty, @Nullable Object> values = new LinkedHashMap<>();
  private final Map<SessionProperty, @Nullable Object> custom;
  private final ConnectionUrl url;
  private final UrlOptions options;
  private final ConnectionSettings connection;

  /** What was set outright beats the URL's options, which beat the DataSource's defaults. */
  public SessionSettings(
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
    addServerSettings(startup);
    String user =
        isSet(AdbaSessionProperty.USER)
            ? text(AdbaSessionProperty.USER)
            : System.getProperty("user.name");
    Password password =
        isSet(AdbaSessionProperty.PASSWORD)
            ? new Password(text(AdbaSessionProperty.PASSWORD), "the settings")
            : null;
    return new ConnectionSettings(
        new Route(
            List.of(new Host(url.host(), null, url.port())),
            HostKind.ANY,
            false,
            get(PenstockSessionProperty.CONNECT_TIMEOUT, Duration.class),
            new Keepalive(true, 0, 0, 0)),
        new Credentials(user, new FixedPassword(password), LoginRules.DEFAULT),
        PLAIN,
        Map.copyOf(startup),
        null,
        networkTimeout(),
        get(PenstockSessionProperty.STATEMENT_CACHE_SIZE, Integer.class),
        types());
  }

  private TypeSettings types() {
    List<?> codecs = get(PenstockSessionProperty.TYPE_CODECS, List.class);
    return TypeSettings.of(
        get(PenstockSessionProperty.BINARY_TRANSFER_ENABLE, String.class),
        get(PenstockSessionProperty.BINARY_TRANSFER_DISABLE, String.class),
        get(PenstockSessionProperty.MONEY_SCALE, Integer.class),
        (JsonCodec) values.get(PenstockSessionProperty.JSON_CODEC),
        codecs.stream().<TypeCodec<?>>map(codec -> (TypeCodec<?>) codec).toList());
  }

  private void addServerSettings(Map<String, String> startup) {
    Map<?, ?> settings = get(PenstockSessionProperty.SERVER_SETTINGS, Map.class);
    settings.forEach(
        (key, value) -> {
          String name = sendable("A setting's name", key.toString()).toLowerCase(Locale.ROOT);
          if (NOT_SETTINGS.contains(name)) {
            throw new IllegalArgumentException(
                "\"%s\" is not a server setting that can be chosen. Leave it out.".formatted(name));
          }
          startup.put(name, sendable("The setting " + name, value.toString()));
        });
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

  public ConnectionSettings connection() {
    return connection;
  }

  /** The DataSource's properties that the URL sets. */
  public Map<DataSourceProperty, @Nullable Object> dataSourceOptions() {
    return options.dataSource;
  }

  /** The application's own properties. */
  public Map<SessionProperty, @Nullable Object> custom() {
    return custom;
  }

  public @Nullable Executor executor() {
    return (Executor) values.get(AdbaSessionProperty.EXECUTOR);
  }

  public boolean fresh() {
    return get(AdbaSessionProperty.CACHING, Caching.class) == Caching.NEW;
  }

  public boolean commitOnClose() {
    return get(AdbaSessionProperty.COMMIT_ON_CLOSE, Boolean.class);
  }

  public boolean skipAfterFailure() {
    return get(PenstockSessionProperty.SKIP_AFTER_FAILURE, Boolean.class);
  }

  public Duration acquireTimeout() {
    return get(PenstockSessionProperty.ACQUIRE_TIMEOUT, Duration.class);
  }

  public int maxQueuedOperations() {
    return get(PenstockSessionProperty.MAX_QUEUED_OPERATIONS, Integer.class);
  }

  public long maxQueuedBytes() {
    return get(PenstockSessionProperty.MAX_QUEUED_BYTES, Long.class);
  }

  public boolean callerStacks() {
    return get(PenstockSessionProperty.CALLER_STACKS, Boolean.class);
  }

  public Duration heartbeat() {
    return get(PenstockSessionProperty.HEARTBEAT, Duration.class);
  }

  public int pipelineDepth() {
    return get(PenstockSessionProperty.PIPELINE_DEPTH, Integer.class);
  }

  /** What is set or in effect by default, less anything sensitive. */
  public Map<SessionProperty, Object> visible() {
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
    visible.put(AdbaSessionProperty.USER, connection.credentials().user());
    visible.keySet().removeIf(SessionProperty::isSensitive);
    return Collections.unmodifiableMap(visible);
  }
}
