package dev.penstock.config;

import java.time.Duration;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/**
 * Session settings beyond ADBA's. Each is also a URL key, in which case and underscores do not
 * matter and a duration is in milliseconds. No number or duration may be negative.
 */
public enum PenstockSessionProperty implements SessionProperty {
  /** How long an attach waits for a place in a full pool. Zero fails at once. */
  ACQUIRE_TIMEOUT(Duration.class, Duration.ofSeconds(30)),

  /** The name that {@code pg_stat_activity} shows for the connection. */
  APPLICATION_NAME(String.class, "Penstock"),

  /** How long connecting and logging in may take. Zero is unlimited. */
  CONNECT_TIMEOUT(Duration.class, Duration.ofSeconds(10)),

  /** How many bytes of parameters may wait unsent. An empty queue admits any one operation. */
  MAX_QUEUED_BYTES(Long.class, 256L << 20),

  /** How many operations may wait unsent. An empty queue admits any one operation. */
  MAX_QUEUED_OPERATIONS(Integer.class, 262_144),

  /**
   * Whether a failure outside a transaction skips the session's later operations, up to the next
   * catch. Each then waits for the one before it, so they no longer pipeline.
   */
  SKIP_AFTER_FAILURE(Boolean.class, false),

  /** How many prepared statements a connection keeps. Zero turns the cache off. */
  STATEMENT_CACHE_SIZE(Integer.class, 256);

  private final Class<?> range;

  @SuppressWarnings("ImmutableEnumChecker") // every default is an immutable value
  private final Object defaultValue;

  <T> PenstockSessionProperty(Class<T> range, T defaultValue) {
    this.range = range;
    this.defaultValue = defaultValue;
  }

  @Override
  public Class<?> range() {
    return range;
  }

  @Override
  public boolean validate(@Nullable Object value) {
    return range.isInstance(value)
        && !(value instanceof Duration duration && duration.isNegative())
        && !(value instanceof Number number && number.longValue() < 0);
  }

  @Override
  public Object defaultValue() {
    return defaultValue;
  }

  @Override
  public boolean isSensitive() {
    return false;
  }
}
