package dev.penstock.internal.settings;

import dev.penstock.config.PenstockDataSourceProperty;
import dev.penstock.config.PenstockSessionProperty;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaDataSourceProperty;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** A URL's options as properties. A key is a property's name, whatever its case and underscores. */
final class UrlOptions {
  static final List<SessionProperty> SESSION_PROPERTIES =
      Stream.<SessionProperty>concat(
              Stream.of(AdbaSessionProperty.values()), Stream.of(PenstockSessionProperty.values()))
          .toList();

  private static final List<DataSourceProperty> DATA_SOURCE_PROPERTIES =
      Stream.<DataSourceProperty>concat(
              Stream.of(AdbaDataSourceProperty.values()),
              Stream.of(PenstockDataSourceProperty.values()))
          .toList();

  final Map<SessionProperty, @Nullable Object> session = new HashMap<>();
  final Map<DataSourceProperty, @Nullable Object> dataSource = new HashMap<>();

  /** The URL less everything sensitive. */
  final String shownUrl;

  /** {@code custom} holds the application's own properties, which are keys too. */
  UrlOptions(ConnectionUrl url, Collection<SessionProperty> custom) {
    Map<String, Object> known = new TreeMap<>();
    Stream.concat(custom.stream(), SESSION_PROPERTIES.stream())
        .filter(property -> property != AdbaSessionProperty.URL)
        .forEach(property -> known.put(normalize(property.name()), property));
    DATA_SOURCE_PROPERTIES.forEach(property -> known.put(normalize(property.name()), property));

    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    for (ConnectionUrl.Option option : url.options()) {
      Object property = known.get(normalize(option.key()));
      if (property instanceof SessionProperty key) {
        Object value = parse(key.name(), key.range(), option.value());
        session.put(key, PropertyValues.checked(key, value));
      } else if (property instanceof DataSourceProperty key) {
        Object value = parse(key.name(), key.range(), option.value());
        dataSource.put(key, PropertyValues.checked(key, value));
      } else {
        throw new IllegalArgumentException(
            "The URL has an unknown key %s. The keys are %s.".formatted(option, known.keySet()));
      }
      if (!option.inQuery().isEmpty()
          && !(property instanceof SessionProperty key && key.isSensitive())) {
        query.add(option.inQuery());
      }
    }
    shownUrl = url.base() + query;
  }

  static String normalize(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  private static Object parse(String name, Class<?> range, String text) {
    String expected = "cannot be given in a URL";
    try {
      if (range == String.class) {
        return text;
      } else if (range == Integer.class) {
        return Integer.valueOf(text);
      } else if (range == Long.class) {
        return Long.valueOf(text);
      } else if (range == Duration.class) {
        return Duration.ofMillis(Long.parseLong(text));
      }
      Object[] choices =
          range == Boolean.class ? new Object[] {true, false} : range.getEnumConstants();
      if (choices != null) {
        for (Object choice : choices) {
          if (normalize(choice.toString()).equals(normalize(text))) {
            return choice;
          }
        }
        expected = "must be one of " + List.of(choices);
      }
    } catch (NumberFormatException e) {
      expected = "must be a whole number" + (range == Duration.class ? " of milliseconds" : "");
    }
    throw new IllegalArgumentException("In the URL, " + name + " " + expected + ".");
  }
}
