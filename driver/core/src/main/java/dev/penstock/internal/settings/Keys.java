package dev.penstock.internal.settings;

import dev.penstock.config.PenstockDataSourceProperty;
import dev.penstock.config.PenstockSessionProperty;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaDataSourceProperty;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;

/** Finds what a key stands for: a property, an Option, an Alias, or something Unsupported. */
final class Keys {
  static final List<SessionProperty> SESSION_PROPERTIES =
      Stream.<SessionProperty>concat(
              Stream.of(AdbaSessionProperty.values()), Stream.of(PenstockSessionProperty.values()))
          .toList();

  private record Key(String spelling, Object meaning) {}

  private static final Map<String, Key> STANDARD = new HashMap<>();

  static {
    Unsupported.IGNORED.forEach(hint -> add(STANDARD, hint, hint));
    Unsupported.ALL.forEach(option -> add(STANDARD, option.key(), option));
    Alias.ALL.forEach(alias -> add(STANDARD, alias.key(), alias));
    Stream.of(Option.values()).forEach(option -> add(STANDARD, option.key(), option));
    SESSION_PROPERTIES.stream()
        .filter(property -> property != AdbaSessionProperty.URL)
        .forEach(property -> add(STANDARD, lower(property.name()), property));
    Stream.<DataSourceProperty>concat(
            Stream.of(AdbaDataSourceProperty.values()),
            Stream.of(PenstockDataSourceProperty.values()))
        .forEach(property -> add(STANDARD, lower(property.name()), property));
  }

  private final Map<String, Key> known = new HashMap<>(STANDARD);

  /** The application's own properties are keys too, and displace other drivers' names. */
  Keys(Collection<SessionProperty> properties) {
    for (SessionProperty property : properties) {
      Key taken = known.get(Given.normalize(property.name()));
      if (!SESSION_PROPERTIES.contains(property)
          && (taken == null || !(taken.meaning() instanceof Enum<?>))) {
        add(known, lower(property.name()), property);
      }
    }
  }

  private static void add(Map<String, Key> keys, String spelling, Object meaning) {
    keys.put(Given.normalize(spelling), new Key(spelling, meaning));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** Every standard key. */
  static List<String> spellings() {
    return STANDARD.values().stream().map(Key::spelling).toList();
  }

  Object meaningOf(Given given) {
    Key key = known.get(Given.normalize(given.key()));
    if (key == null) {
      throw unknown(given);
    }
    return key.meaning();
  }

  boolean isSecret(Given given) {
    Object meaning = meaningOf(given);
    return meaning == Option.SSLPASSWORD
        || (meaning instanceof SessionProperty property && property.isSensitive())
        || (meaning instanceof Unsupported option && option.harmless().isEmpty());
  }

  private IllegalArgumentException unknown(Given given) {
    String typed = Given.normalize(given.key());
    String nearest =
        known.entrySet().stream()
            .filter(key -> isNear(typed, key.getKey()))
            .min(
                Comparator.comparingInt(
                        (Map.Entry<String, Key> key) -> distance(typed, key.getKey()))
                    .thenComparing(Map.Entry::getKey))
            .map(key -> " Did you mean " + key.getValue().spelling() + "?")
            .orElse(" If it is a setting of the server's, use options=-c name=value.");
    return new IllegalArgumentException(
        given.quotable() && given.key().matches("[\\w.-]{1,64}")
            ? "There is an unknown option \"%s\" in %s.%s"
                .formatted(given.key(), given.origin(), nearest)
            : ("There is an unknown option in %s, not shown as it may be part of a password (in a"
                    + " URL, write & as %%26 and ? as %%3F).%s")
                .formatted(given.origin(), nearest));
  }

  private static boolean isNear(String typed, String key) {
    return (typed.length() > 3 && (key.startsWith(typed) || typed.startsWith(key)))
        || distance(typed, key) <= Math.max(2, key.length() / 3);
  }

  /** How many letters must be added, removed or changed. */
  private static int distance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int changed = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(changed, Math.min(row[j], diagonal) + 1);
      }
    }
    return row[to.length()];
  }
}
