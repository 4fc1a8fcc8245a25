package jdk.incubator.sql2;

import org.jspecify.annotations.Nullable;

/** An immutable key that names a shard. Keys are equal when their parts are, in order. */
public interface ShardingKey {
  /** Builds a key from its parts. */
  interface Builder {
    /** Appends a part. */
    Builder subkey(@Nullable Object subkey, SqlType subkeyType);

    /** Returns the key. */
    ShardingKey build();
  }
}
