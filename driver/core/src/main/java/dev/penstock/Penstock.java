package dev.penstock;

import dev.penstock.api.Database;
import dev.penstock.internal.database.DatabaseBuilder;

/** Opens a {@link Database}, the everyday API. */
public final class Penstock {
  private Penstock() {}

  /**
   * A database with the default settings and the URL's options. It returns at once, and connects as
   * work arrives.
   *
   * @param url such as {@code postgresql://user:password@host:5432/database}
   * @throws IllegalArgumentException if the URL is malformed or has an unknown option
   */
  public static Database connect(String url) {
    return builder().url(url).build();
  }

  /** For a database with settings that a URL cannot hold. */
  public static Database.Builder builder() {
    return new DatabaseBuilder();
  }
}
