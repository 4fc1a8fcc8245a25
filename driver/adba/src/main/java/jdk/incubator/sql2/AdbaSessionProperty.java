package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** The standard settings of a session. */
public enum AdbaSessionProperty implements SessionProperty {
  /** Whether a used connection will do: a {@link Caching}, by default {@code AS_NEW}. */
  CACHING(Caching.class),
  /** Whether closing commits an open transaction: a Boolean, by default false. */
  COMMIT_ON_CLOSE(Boolean.class),
  /** The {@link Executor} on which stages complete. Left unset, they do on the network thread. */
  EXECUTOR(Executor.class),
  /** How long the server may be silent while a reply is due: a Duration, by default endless. */
  NETWORK_TIMEOUT(Duration.class),
  /** The user's password: a String, and the one sensitive property. */
  PASSWORD(String.class),
  /** Whether every transaction is read-only: a Boolean, by default false. */
  READ_ONLY(Boolean.class),
  /** A {@link ShardingKey}. PostgreSQL routes nothing by it. */
  SHARDING_KEY(ShardingKey.class),
  /** A {@link ShardingKey} for a group of shards. PostgreSQL routes nothing by it. */
  SHARDING_GROUP_KEY(ShardingKey.class),
  /** The {@link TransactionIsolation} of every transaction. Left unset, the server decides. */
  TRANSACTION_ISOLATION(TransactionIsolation.class),
  /** Where the database is: a String such as {@code jdbc:postgresql://host:5432/db}. */
  URL(String.class),
  /** The role to log in as: a String. */
  USER(String.class);

  private final Class<?> range;

  AdbaSessionProperty(Class<?> range) {
    this.range = range;
  }

  @Override
  public Class<?> range() {
    return range;
  }

  @Override
  public boolean validate(@Nullable Object value) {
    return range.isInstance(value) && !(value instanceof Duration time && time.isNegative());
  }

  @Override
  public @Nullable Object defaultValue() {
    return switch (this) {
      case CACHING -> Caching.AS_NEW;
      case COMMIT_ON_CLOSE, READ_ONLY -> false;
      case EXECUTOR -> ForkJoinPool.commonPool();
      case NETWORK_TIMEOUT -> Duration.ofSeconds(Long.MAX_VALUE);
      case TRANSACTION_ISOLATION -> TransactionIsolation.READ_COMMITTED;
      case PASSWORD, SHARDING_KEY, SHARDING_GROUP_KEY, URL, USER -> null;
    };
  }

  @Override
  public boolean isSensitive() {
    return this == PASSWORD;
  }

  /** What a session asks of its connection's past. */
  public enum Caching {
    /** A connection that was never used. */
    NEW,
    /** Any connection that behaves like a new one. */
    AS_NEW,
    /** Any connection. */
    CACHED
  }

  /** SQL's isolation levels. */
  public enum TransactionIsolation {
    /** The server's default level. */
    NONE,
    READ_COMMITTED,
    READ_UNCOMMITTED,
    REPEATABLE_READ,
    SERIALIZABLE
  }
}
