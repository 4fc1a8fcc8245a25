package dev.penstock.internal.adba;

import dev.penstock.internal.settings.PropertyValues;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import jdk.incubator.sql2.ShardingKey;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** Builds keys that compare by value. PostgreSQL has no shards, so they route nothing. */
final class ShardingKeyBuilder implements ShardingKey.Builder {
  private record Subkey(@Nullable Object value, SqlType type) {}

  private record Key(List<Subkey> subkeys) implements ShardingKey {
    @Override
    public String toString() {
      return "sharding key of " + subkeys.size() + " parts";
    }
  }

  private final List<Subkey> subkeys = new ArrayList<>();

  @Override
  public ShardingKey.Builder subkey(@Nullable Object value, SqlType type) {
    Object frozen = PropertyValues.copyOf(value);
    subkeys.add(new Subkey(frozen instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : frozen, type));
    return this;
  }

  @Override
  public ShardingKey build() {
    return new Key(List.copyOf(subkeys));
  }
}
