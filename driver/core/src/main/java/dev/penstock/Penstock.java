package dev.penstock;

import dev.penstock.api.Database;
import dev.penstock.internal.adba.DataSourceBuilder;
import dev.penstock.internal.database.DatabaseBuilder;

/** Opens a {@link Database}, the everyday API. */
public final class Penstock {
  private Penstock() {}

  /**
   * A database with the default settings and the URL's options. It returns at once, and connects as
   * work arrives.
   *
   * @param url such as {@code postgresql://user:password@host:5432/database}, pgjdbc's form, or
   *     {@code host=db1 dbname=shop}
   * @throws IllegalArgumentException if the URL is malformed or has an unknown option
   */
  public static Database connect(String url) {
    return builder().url(url).build();
  }

  /**
   * A database at the variable DATABASE_URL. The PG* variables, the service file and .pgpass supply
   * whatever that leaves out, or everything if it is not set.
   *
   * @throws IllegalArgumentException if a variable has a bad value
   */
  public static Database fromEnvironment() {
    return builder().build();
  }

  /** For a database with settings that a URL cannot hold. */
  public static Database.Builder builder() {
    return new DatabaseBuilder(DataSourceBuilder::sharing);
  }
}
