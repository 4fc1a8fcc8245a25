package dev.penstock.config;

import dev.penstock.api.StatementObserver;
import dev.penstock.type.JsonCodec;
import dev.penstock.type.TypeCodec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/**
 * Session settings beyond ADBA's. Each with a simple value is also a URL key, in which case and
 * underscores do not matter and a duration without a unit is in milliseconds, except that {@code
 * connect_timeout} is in seconds. No number or duration may be negative.
 */
public enum PenstockSessionProperty implements SessionProperty {
  /** How long an attach waits for a place in a full pool. Zero fails at once. */
  ACQUIRE_TIMEOUT(Duration.class, Duration.ofSeconds(30)),

  /** The name that {@code pg_stat_activity} shows for the connection. */
  APPLICATION_NAME(String.class, "Penstock"),

  /** Types that travel in text, by name or OID, separated by commas. */
  BINARY_TRANSFER_DISABLE(String.class, ""),

  /** Types that travel in binary though the driver would choose text, listed in the same way. */
  BINARY_TRANSFER_ENABLE(String.class, ""),

  /** Whether a Database's failures carry the caller's stack, as a suppressed exception. Slow. */
  CALLER_STACKS(Boolean.class, false),

  /** How long connecting and logging in may take, for each address. Zero is unlimited. */
  CONNECT_TIMEOUT(Duration.class, Duration.ofSeconds(10)),

  /** Options as in a URL, such as {@code sslmode}, as a Map from keys to Strings. Sensitive. */
  CONNECTION_OPTIONS(Map.class, Map.of()),

  /**
   * A Map of Strings that stands in for the process's environment variables. Only its {@code HOME}
   * leads to {@code .pgpass} and the like, so an empty one shuts all of that out. Sensitive.
   */
  ENVIRONMENT(Map.class, null),

  /** How often a Database checks its listening connection, and how long it waits. Zero is never. */
  HEARTBEAT(Duration.class, Duration.ofSeconds(10)),

  /** What maps json and jsonb to objects. Without it, Jackson does if it is present. */
  JSON_CODEC(JsonCodec.class, null),

  /** How many bytes of parameters may wait unsent. An empty queue admits any one operation. */
  MAX_QUEUED_BYTES(Long.class, 256L << 20),

  /** How many operations may wait unsent. An empty queue admits any one operation. */
  MAX_QUEUED_OPERATIONS(Integer.class, 262_144),

  /** From 0 to 10. It has no effect, as the driver asks the server for money's decimal places. */
  MONEY_SCALE(Integer.class, 2),

  /**
   * A Supplier of String that is asked for a bearer token at each login by OAuth. It runs off the
   * network threads, and may block. Sensitive.
   */
  OAUTH_TOKEN_SUPPLIER(Supplier.class, null),

  /** What hears each statement start and end, for metrics and traces. */
  OBSERVER(StatementObserver.class, null),

  /**
   * A Supplier of String that is asked at each login, for tokens that expire. It runs off the
   * network threads, and may block. Sensitive.
   */
  PASSWORD_SUPPLIER(Supplier.class, null),

  /** How many statements a Database keeps in flight on each shared connection: at least 1. */
  PIPELINE_DEPTH(Integer.class, 256),

  /** Server settings to log in with, as a Map from names to Strings. */
  SERVER_SETTINGS(Map.class, Map.of()),

  /**
   * Whether a failure outside a transaction skips the session's later operations, up to the next
   * catch. Each then waits for the one before it, so they no longer pipeline.
   */
  SKIP_AFTER_FAILURE(Boolean.class, false),

  /**
   * How many microseconds a network thread polls before it sleeps: 0 to 1000. With the server on
   * the same machine, 50 trades CPU for quicker answers to one statement at a time.
   */
  SPIN_MICROS(Integer.class, 0),

  /** Stands in for the certificate files, and makes {@code verify-full} the default sslmode. */
  SSL_CONTEXT(SSLContext.class, null),

  /** How many prepared statements a connection keeps. Zero turns the cache off. */
  STATEMENT_CACHE_SIZE(Integer.class, 256),

  /** The application's own types, as a List of {@link TypeCodec}. */
  TYPE_CODECS(List.class, List.of());

  private final Class<?> range;

  @SuppressWarnings("ImmutableEnumChecker") // every default is an immutable value
  private final @Nullable Object defaultValue;

  PenstockSessionProperty(Class<?> range, @Nullable Object defaultValue) {
    this.range = range;
    this.defaultValue = defaultValue;
  }

  @Override
  public Class<?> range() {
    return range;
  }

  @Override
  public boolean validate(@Nullable Object value) {
    if (!range.isInstance(value)) {
      return false;
    } else if (value instanceof Number number) {
      return number.longValue() >= (this == PIPELINE_DEPTH ? 1 : 0)
          && (this != MONEY_SCALE || number.longValue() <= 10)
          && (this != SPIN_MICROS || number.longValue() <= 1000);
    } else if (value instanceof List<?> codecs) {
      return codecs.stream().allMatch(TypeCodec.class::isInstance);
    } else if (value instanceof Map<?, ?> settings) {
      return settings.entrySet().stream()
          .allMatch(
              entry -> entry.getKey() instanceof String && entry.getValue() instanceof String);
    }
    return !(value instanceof Duration duration && duration.isNegative());
  }

  @Override
  public @Nullable Object defaultValue() {
    return defaultValue;
  }

  @Override
  public boolean isSensitive() {
    return this == CONNECTION_OPTIONS || this == ENVIRONMENT || range == Supplier.class;
  }
}
