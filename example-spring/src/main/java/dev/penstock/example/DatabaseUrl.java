package dev.penstock.example;

import dev.penstock.config.PenstockSessionProperty;
import dev.penstock.sampler.JdbcUrl;
import io.r2dbc.postgresql.PostgresqlConnectionConfiguration;
import io.r2dbc.postgresql.client.SSLMode;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import org.postgresql.Driver;

/** One database, named in libpq's form or in JDBC's, and how each driver reaches it. */
final class DatabaseUrl {
  /** A server that stays silent for this long counts as down, for all drivers alike. */
  static final Duration PATIENCE = Duration.ofSeconds(3);

  private final String url;
  private final JdbcUrl jdbc;

  DatabaseUrl(String url) {
    this.url = url;
    jdbc = new JdbcUrl(url);
    jdbc.properties().setProperty("loginTimeout", Long.toString(PATIENCE.toSeconds()));
    jdbc.properties().setProperty("socketTimeout", Long.toString(PATIENCE.toSeconds()));
  }

  /** A Penstock pool beside the starter's, which connects only when a session is asked of it. */
  DataSource newDataSource() {
    DataSourceFactory factory =
        DataSourceFactory.newFactory("dev.penstock.PenstockDataSourceFactory");
    return Objects.requireNonNull(factory, "penstock-driver is not on the class path")
        .builder()
        .url(url)
        .defaultSessionProperty(PenstockSessionProperty.CONNECT_TIMEOUT, PATIENCE)
        .defaultSessionProperty(AdbaSessionProperty.NETWORK_TIMEOUT, PATIENCE)
        .build();
  }

  String jdbcUrl() {
    return jdbc.url();
  }

  Properties jdbcProperties() {
    return jdbc.properties();
  }

  /** What pgjdbc makes of the URL, for r2dbc-postgresql. Of several hosts it takes the first. */
  PostgresqlConnectionConfiguration r2dbcConfiguration() {
    Properties parts = Driver.parseURL(jdbc.url(), jdbc.properties());
    if (parts == null) {
      throw new IllegalArgumentException("pgjdbc cannot read the database's URL.");
    }
    return PostgresqlConnectionConfiguration.builder()
        .host(parts.getProperty("PGHOST").replaceFirst(",.*", ""))
        .port(Integer.parseInt(parts.getProperty("PGPORT").replaceFirst(",.*", "")))
        .database(parts.getProperty("PGDBNAME"))
        .username(parts.getProperty("user", System.getProperty("user.name")))
        .password(parts.getProperty("password"))
        .sslMode(SSLMode.fromValue(parts.getProperty("sslmode", "prefer")))
        .connectTimeout(PATIENCE)
        .build();
  }
}
