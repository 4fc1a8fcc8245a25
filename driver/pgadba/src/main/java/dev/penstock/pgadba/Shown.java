package dev.penstock.pgadba;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;
import org.postgresql.adba.PgSessionDbProperty;
import org.postgresql.adba.PgSessionProperty;

/** What a session shows under pgAdba's keys: the properties given, and the server's settings. */
final class Shown {
  /** Fills its value with the server's settings, as a part of the attach. */
  enum Reader implements SessionProperty {
    SERVER_REPORT;

    @Override
    public Class<?> range() {
      return Shown.class;
    }

    @Override
    public @Nullable Object defaultValue() {
      return null;
    }

    /** This keeps it out of {@code getProperties()}. */
    @Override
    public boolean isSensitive() {
      return true;
    }

    @Override
    public boolean configureOperation(OperationGroup<?, ?> group, @Nullable Object value) {
      ((Shown) Objects.requireNonNull(value)).ask(group);
      return true;
    }
  }

  private static final String QUERY =
      Stream.of(PgSessionDbProperty.values())
          .map(key -> "pg_catalog.current_setting('" + key + "')")
          .collect(Collectors.joining(", ", "select ", ""));

  private static final Pattern JDBC_URL =
      Pattern.compile(
          "(?s)jdbc:postgresql:(?://(?:[^/?]*@)?(?<host>[^/?]*?)(?::(?<port>\\d+))?(?![^/?]))?"
              + "/?(?<dbname>[^?]*)\\??(?<query>.*)");

  private final Map<SessionProperty, Object> defaults;
  private final Map<SessionProperty, Object> explicit;
  private final Map<SessionProperty, Object> values = new ConcurrentHashMap<>();

  Shown(Map<SessionProperty, Object> defaults, Map<SessionProperty, Object> explicit) {
    this.defaults = defaults;
    this.explicit = explicit;
  }

  Map<SessionProperty, Object> beside(Map<SessionProperty, Object> drivers) {
    Map<SessionProperty, Object> all = new LinkedHashMap<>(drivers);
    // The driver shows its URL without any password.
    Map<String, String> url = optionsIn(String.valueOf(drivers.get(AdbaSessionProperty.URL)));
    for (PgSessionProperty property : PgSessionProperty.values()) {
      String key = Settings.keyOf(property);
      String text = key == null ? null : url.get(Settings.plain(key));
      Object beneath = text == null ? defaults.get(property) : parse(property, text);
      all.compute(property, (same, none) -> explicit.getOrDefault(property, beneath));
    }
    all.putAll(values);
    return Collections.unmodifiableMap(all);
  }

  private static Map<String, String> optionsIn(String url) {
    Map<String, String> options = new HashMap<>();
    Matcher parts = JDBC_URL.matcher(url);
    if (parts.matches()) {
      Stream.of("host", "port", "dbname")
          .filter(key -> parts.group(key) != null && !parts.group(key).isEmpty())
          .forEach(key -> options.put(key, parts.group(key)));
      for (String pair : parts.group("query").split("&", -1)) {
        String[] halves = pair.split("=", 2);
        options.put(Settings.plain(halves[0]), halves.length == 2 ? halves[1] : "");
      }
    }
    return options;
  }

  /** Null for what the property cannot hold, such as a time with a unit. */
  private static @Nullable Object parse(PgSessionProperty property, String encoded) {
    String text = URLDecoder.decode(encoded, StandardCharsets.UTF_8);
    if (property.range() == Integer.class) {
      return text.matches("\\d{1,9}") ? Integer.valueOf(text) : null;
    }
    return property.range() == Boolean.class ? (Object) Settings.isOn(text) : text;
  }

  @SuppressWarnings("NullAway") // the operation has no result
  private <S> void ask(OperationGroup<S, ?> group) {
    group
        .<S>rowOperation(QUERY)
        .collect(
            Collector.<Result.RowColumn, Shown, S>of(
                () -> this, Shown::read, (one, other) -> one, done -> null))
        .submit();
  }

  private void read(Result.RowColumn row) {
    int column = 1;
    for (PgSessionDbProperty key : PgSessionDbProperty.values()) {
      String setting = Objects.requireNonNull(row.at(column++).get(String.class));
      String charset = setting.replace("WIN", "windows-");
      if (key.range() == String.class) {
        values.put(key, setting);
      } else if (Charset.isSupported(charset)) {
        values.put(key, Charset.forName(charset));
      }
    }
  }
}
