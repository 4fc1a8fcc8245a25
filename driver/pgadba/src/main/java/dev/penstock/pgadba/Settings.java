package dev.penstock.pgadba;

import static dev.penstock.config.PenstockSessionProperty.CONNECTION_OPTIONS;
import static dev.penstock.config.PenstockSessionProperty.TYPE_CODECS;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;
import org.postgresql.adba.PgSessionDbProperty;
import org.postgresql.adba.PgSessionProperty;

/** Turns pgAdba's properties, and its keys in a URL, into the driver's options. */
final class Settings {
  private static final String JAVA_TRUST = "org.postgresql.ssl.DefaultJavaSSLFactory";

  private Settings() {}

  /** Whether a property must be held back, to be translated or to have something added to it. */
  static boolean isHeld(@Nullable SessionProperty property) {
    if (property instanceof PgSessionDbProperty) {
      throw new IllegalArgumentException(
          property + " can only be read. Set it through PenstockSessionProperty.SERVER_SETTINGS.");
    }
    return property instanceof PgSessionProperty
        || property == URL
        || property == CONNECTION_OPTIONS
        || property == TYPE_CODECS;
  }

  static Object checked(SessionProperty property, @Nullable Object value, boolean alreadyGiven) {
    if (alreadyGiven) {
      throw new IllegalArgumentException("The property " + property + " was already given.");
    } else if (value == null || !property.validate(value)) {
      throw new IllegalArgumentException(
          "The value for %s is not a valid %s."
              .formatted(property, property.range().getSimpleName()));
    }
    return value instanceof Map<?, ?> options ? new LinkedHashMap<>(options) : value;
  }

  /** Hands on the options that properties stand for, beside any that were given as such. */
  static void applyOptions(
      Map<SessionProperty, Object> held, BiConsumer<SessionProperty, Object> builder) {
    Map<PgSessionProperty, String> own = new EnumMap<>(PgSessionProperty.class);
    Map<Object, Object> options = new LinkedHashMap<>();
    held.forEach(
        (property, value) -> {
          if (property instanceof PgSessionProperty pg) {
            own.put(pg, value.toString());
          } else if (property == CONNECTION_OPTIONS) {
            options.putAll((Map<?, ?>) value);
          }
        });
    options.putAll(options(own));
    builder.accept(CONNECTION_OPTIONS, options);
  }

  static List<Object> codecs(@Nullable Object given) {
    List<Object> codecs = new ArrayList<>(Values.CODECS);
    if (given instanceof List<?> more) {
      codecs.addAll(more);
    }
    return codecs;
  }

  /** Replaces pgAdba's keys in a JDBC URL, the only form that it knows. Values stay encoded. */
  static String url(String url) {
    int query = url.indexOf('?') + 1;
    if (query == 0 || !url.startsWith("jdbc:")) {
      return url;
    }
    Map<PgSessionProperty, String> own = new EnumMap<>(PgSessionProperty.class);
    List<String> pairs = new ArrayList<>();
    for (String pair : url.substring(query).split("&", -1)) {
      String[] parts = pair.split("=", 2);
      Stream.of(PgSessionProperty.values())
          .filter(property -> parts.length == 2 && property.name().equalsIgnoreCase(parts[0]))
          .findFirst()
          .ifPresentOrElse(property -> own.put(property, parts[1]), () -> pairs.add(pair));
    }
    Map<String, String> options = options(own);
    if (pairs.stream().anyMatch(pair -> plain(pair).startsWith("sslfactory="))) {
      options.remove("sslfactory");
    }
    options.forEach((key, value) -> pairs.add(key + "=" + value));
    return url.substring(0, query) + String.join("&", pairs);
  }

  private static Map<String, String> options(Map<PgSessionProperty, String> own) {
    Map<String, String> options = new LinkedHashMap<>();
    own.forEach(
        (property, value) -> {
          String key = keyOf(property);
          if (key != null) {
            options.merge(key, value, Settings::shorter);
          }
        });
    if (isOn(options.getOrDefault("ssl", "false"))) {
      options.put("sslfactory", JAVA_TRUST);
    }
    return options;
  }

  static boolean isOn(String flag) {
    return !flag.matches("(?i)false|off|no|0|disable");
  }

  /** The driver ignores a key's case and underscores. */
  static String plain(String key) {
    return key.replace("_", "").toLowerCase(Locale.ROOT);
  }

  /** Null for one that changes no result and asks for no protection. */
  static @Nullable String keyOf(PgSessionProperty property) {
    return switch (property) {
      case HOST -> "host";
      case PORT -> "port";
      case DATABASE -> "dbname";
      case SSL -> "ssl";
      case SEND_BUFFER_SIZE -> "sendBufferSize";
      case RECV_BUFFER_SIZE -> "receiveBufferSize";
      case PREPARED_STATEMENT_CACHE_QUERIES -> "statement_cache_size";
      case LOGIN_TIMEOUT, CONNECT_TIMEOUT -> "connect_timeout";
      case CANCEL_SIGNAL_TIMEOUT -> "cancelSignalTimeout";
      case SOCKET_TIMEOUT -> "socketTimeout";
      case TCP_KEEP_ALIVE -> "tcpKeepAlive";
      case APPLICATION_NAME -> "application_name";
      case CURRENT_SCHEMA -> "current_schema";
      case LOAD_BALANCE_HOSTS -> "load_balance_hosts";
      case LOG_LEVEL, CHARSET, LOG_UNCLOSED_CONNECTIONS, ASSUME_MIN_SERVER_VERSION -> null;
    };
  }

  /** Of two limits in seconds, where zero is none. */
  private static String shorter(String one, String other) {
    if (!(one + "," + other).matches("\\d{1,10},\\d{1,10}")) {
      throw new IllegalArgumentException("login_timeout and connect_timeout must be seconds.");
    }
    long first = Long.parseLong(one);
    long second = Long.parseLong(other);
    return first == 0 || (second != 0 && second < first) ? other : one;
  }
}
