package org.postgresql.adba;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.logging.Level;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/**
 * pgAdba's settings. Each name is also a key of the URL, in any case. The declared defaults are
 * pgAdba's, and apply once a property is registered; one that is left out has Penstock's default.
 */
public enum PgSessionProperty implements SessionProperty {
  /** The server's name or address. */
  HOST(String.class, "localhost"),

  /** The server's port. */
  PORT(Integer.class, 5432),

  /** The database's name. Empty stands for the user's. */
  DATABASE(String.class, ""),

  /**
   * True requires TLS, and checks the certificate and the host's name with Java's default
   * SSLContext. False asks for nothing, so it does not undo a demand for TLS that is made
   * elsewhere.
   */
  SSL(Boolean.class, false),

  /** Bytes in the socket's buffer for sending. */
  SEND_BUFFER_SIZE(Integer.class, 87_380),

  /** Bytes in the socket's buffer for receiving. */
  RECV_BUFFER_SIZE(Integer.class, 16_384),

  /** Ignored. Set the level of the logger {@code dev.penstock}. */
  LOG_LEVEL(Level.class, Level.INFO),

  /** Ignored. Text travels as UTF-8, and the server converts it. */
  CHARSET(Charset.class, StandardCharsets.UTF_8),

  /** Ignored. */
  LOG_UNCLOSED_CONNECTIONS(Boolean.class, false),

  /** How many prepared statements a connection keeps. */
  PREPARED_STATEMENT_CACHE_QUERIES(Integer.class, 256),

  /** The same limit as {@link #CONNECT_TIMEOUT}. Of two set together, the shorter holds. */
  LOGIN_TIMEOUT(Integer.class, 0),

  /** Seconds to connect and log in. Zero is unlimited. */
  CONNECT_TIMEOUT(Integer.class, 0),

  /** Seconds that the server may take over a cancel request. Zero is unlimited. */
  CANCEL_SIGNAL_TIMEOUT(Integer.class, 10),

  /** Seconds for which the server may be silent while a reply is due. Zero is unlimited. */
  SOCKET_TIMEOUT(Integer.class, 0),

  /** Whether TCP probes an idle connection. */
  TCP_KEEP_ALIVE(Boolean.class, false),

  /** The name that {@code pg_stat_activity} shows for the connection. */
  APPLICATION_NAME(String.class, "java_pgadba"),

  /** Ignored. */
  ASSUME_MIN_SERVER_VERSION(Float.class, 10f),

  /** The {@code search_path}. Empty leaves it to the server. */
  CURRENT_SCHEMA(String.class, ""),

  /** Whether several hosts are tried in a random order. */
  LOAD_BALANCE_HOSTS(Boolean.class, false);

  private final Class<?> range;

  @SuppressWarnings("ImmutableEnumChecker") // every default is an immutable value
  private final Object defaultValue;

  PgSessionProperty(Class<?> range, Object defaultValue) {
    this.range = range;
    this.defaultValue = defaultValue;
  }

  /**
   * The property of this name, in any case: one of these, or else one of ADBA's.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static SessionProperty lookup(String name) {
    return Stream.<SessionProperty>concat(
            Stream.of(values()), Stream.of(AdbaSessionProperty.values()))
        .filter(property -> property.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("There is no property " + name + "."));
  }

  @Override
  public Class<?> range() {
    return range;
  }

  @Override
  public boolean validate(@Nullable Object value) {
    return range.isInstance(value) && !(value instanceof Integer number && number < 0);
  }

  @Override
  public Object defaultValue() {
    return defaultValue;
  }

  @Override
  public boolean isSensitive() {
    return false;
  }

  /** Fails the attach. Only another factory calls this, and it has not applied the property. */
  @Override
  public boolean configureOperation(OperationGroup<?, ?> group, @Nullable Object value) {
    throw new IllegalArgumentException(
        "%s takes effect only with the factory %s."
            .formatted(this, PgDataSourceFactory.class.getName()));
  }
}
