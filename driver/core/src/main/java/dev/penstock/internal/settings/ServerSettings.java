package dev.penstock.internal.settings;

import dev.penstock.internal.protocol.Pooler;
import dev.penstock.internal.wire.Unicode;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Collects the server's settings for a connection. A later value replaces an earlier one. */
final class ServerSettings {
  /** The startup message gives these names another meaning, or the driver depends on them. */
  private static final Set<String> NOT_SETTINGS =
      Set.of("", "user", "database", "replication", "client_encoding");

  /** PgBouncer refuses any other at login, and keeps track of these for each client. */
  private static final Set<String> POOLER_TRACKS =
      Set.of("application_name", "datestyle", "timezone", "standard_conforming_strings");

  private static final Pattern WORD = Pattern.compile("(?s)(?:[^\\s\\\\]++|\\\\.?)++");

  private final Map<String, String> settings = new HashMap<>();

  void put(String key, String value) {
    String name = sendable("A setting's name", key).toLowerCase(Locale.ROOT);
    if (NOT_SETTINGS.contains(name)) {
      throw new IllegalArgumentException(
          "\"%s\" is not a server setting that can be chosen. Leave it out.".formatted(name));
    }
    settings.put(name, sendable("The setting " + name, value));
  }

  /** Takes out all that a transaction pooler must be told anew in each transaction. */
  Pooler takeForPooler(boolean takesTurns) {
    String options = settings.remove("options");
    if (options != null) {
      Map<String, String> stronger = Map.copyOf(settings);
      putOptions(options);
      settings.putAll(stronger);
    }
    Map<String, String> local = new HashMap<>(settings);
    local.keySet().removeAll(POOLER_TRACKS);
    settings.keySet().retainAll(POOLER_TRACKS);
    return new Pooler(true, Map.copyOf(local), takesTurns);
  }

  /** Reads them as the server would: -c name=value, -cname=value or --name=value. */
  private void putOptions(String options) {
    Iterator<String> words =
        WORD.matcher(options)
            .results()
            .map(word -> word.group().replaceAll("(?s)\\\\(.?)", "$1"))
            .iterator();
    while (words.hasNext()) {
      String word = words.next();
      String joined = word.equals("-c") && words.hasNext() ? word + words.next() : word;
      int equals = joined.indexOf('=');
      if (equals < 0 || !(joined.startsWith("-c") || joined.startsWith("--"))) {
        throw new IllegalArgumentException(
            "With transaction_pooling, options may hold only -c name=value and --name=value.");
      }
      put(joined.substring(2, equals).replace('-', '_'), joined.substring(equals + 1));
    }
  }

  /** The startup message's parameters. An empty database is left to the server. */
  Map<String, String> startup(String database) {
    Map<String, String> startup = new HashMap<>(settings);
    if (!database.isEmpty()) {
      startup.put("database", database);
    }
    return Map.copyOf(startup);
  }

  static String sendable(String what, String text) {
    if (!Unicode.fitsCString(text)) {
      throw new IllegalArgumentException(what + " holds a NUL or half of a surrogate pair.");
    }
    return text;
  }
}
