package dev.penstock.r2dbc.internal;

import dev.penstock.internal.codec.TypeSettings;
import io.r2dbc.spi.ConnectionFactoryMetadata;

/** A factory's metadata. Pools and proxies pass it on, so it shows whose factory they wrap. */
public record FactoryMetadata(TypeSettings types) implements ConnectionFactoryMetadata {
  /** The name by which Spring and jOOQ choose their dialect. */
  public static final String PRODUCT = "PostgreSQL";

  @Override
  public String getName() {
    return PRODUCT;
  }
}
