package dev.penstock.sampler;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A database's URL as pgjdbc takes it. Penstock reads libpq's form too, but pgjdbc does not. */
public final class JdbcUrl {
  private static final Pattern LIBPQ_URL =
      Pattern.compile(
          "postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^/]*))?@)?"
              + "(?<hosts>[^/?@]*)/?(?<name>[^?@]*)(?<query>\\?.*)?");
  private static final Pattern BAD_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

  private final String url;
  private final Properties properties = new Properties();

  /**
   * Takes libpq's form or JDBC's.
   *
   * @throws IllegalArgumentException if it is neither, without repeating it
   */
  public JdbcUrl(String url) {
    this.url = url.startsWith("jdbc:postgresql:") ? url : translate(url, properties);
  }

  public String url() {
    return url;
  }

  /** The user and the password, if the URL had them before its host. Callers may add to these. */
  public Properties properties() {
    return properties;
  }

  private static String translate(String libpqUrl, Properties credentials) {
    // To pgjdbc and URLDecoder, though not to libpq, a plus sign is a space.
    Matcher parts = LIBPQ_URL.matcher(libpqUrl.replace("+", "%2B"));
    if (!parts.matches() || BAD_ESCAPE.matcher(libpqUrl).find()) {
      throw new IllegalArgumentException(
          "The database's URL must look like postgresql://user:password@host:port/database or "
              + "jdbc:postgresql://host:port/database?user=...&password=..., "
              + "with special characters percent-encoded.");
    }
    for (String key : new String[] {"user", "password"}) {
      if (parts.group(key) != null) {
        credentials.setProperty(key, URLDecoder.decode(parts.group(key), UTF_8));
      }
    }
    String hosts = parts.group("hosts").isEmpty() ? "localhost" : parts.group("hosts");
    String query =
        Objects.requireNonNullElse(parts.group("query"), "")
            .replaceAll("([?&])application_name=", "$1ApplicationName=")
            .replaceAll("([?&])connect_timeout=", "$1connectTimeout=");
    return "jdbc:postgresql://" + hosts + "/" + parts.group("name") + query;
  }
}
