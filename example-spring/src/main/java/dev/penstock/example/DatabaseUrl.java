package dev.penstock.example;

import dev.penstock.config.PenstockSessionProperty;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;

/** One database, named in libpq's form or in JDBC's, and how each driver reaches it. */
final class DatabaseUrl {
  /** A server that stays silent for this long counts as down, for both drivers alike. */
  static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final Pattern LIBPQ_URL =
      Pattern.compile(
          "postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^/]*))?@)?"
              + "(?<hosts>[^/?@]*)/?(?<name>[^?@]*)(?<query>\\?.*)?");

  private final String url;
  private final String jdbcUrl;
  private final Properties jdbcProperties = new Properties();

  DatabaseUrl(String url) {
    this.url = url;
    this.jdbcUrl = url.startsWith("jdbc:postgresql:") ? url : translate(url, jdbcProperties);
    jdbcProperties.setProperty("loginTimeout", Long.toString(PATIENCE.toSeconds()));
    jdbcProperties.setProperty("socketTimeout", Long.toString(PATIENCE.toSeconds()));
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
    return jdbcUrl;
  }

  Properties jdbcProperties() {
    return jdbcProperties;
  }

  /** Penstock reads both forms, but pgjdbc only its own. */
  private static String translate(String libpqUrl, Properties credentials) {
    Matcher parts = LIBPQ_URL.matcher(libpqUrl);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "DATABASE_URL must look like postgresql://user:password@host:port/database or "
              + "jdbc:postgresql://host:port/database?user=...&password=..., "
              + "with special characters percent-encoded.");
    }
    for (String key : new String[] {"user", "password"}) {
      if (parts.group(key) != null) {
        credentials.setProperty(key, PercentEncoding.decode(parts.group(key)));
      }
    }
    String hosts = parts.group("hosts").isEmpty() ? "localhost" : parts.group("hosts");
    String query =
        Objects.requireNonNullElse(parts.group("query"), "")
            .replaceAll("([?&])application_name=", "$1ApplicationName=")
            .replaceAll("([?&])connect_timeout=", "$1connectTimeout=");
    // To pgjdbc, though not to libpq, a plus sign is a space.
    return "jdbc:postgresql://" + hosts + "/" + (parts.group("name") + query).replace("+", "%2B");
  }
}
