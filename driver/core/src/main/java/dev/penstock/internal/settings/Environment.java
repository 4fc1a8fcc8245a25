package dev.penstock.internal.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The variables that libpq reads, and the home folder that they name. An empty one is unset. */
public final class Environment {
  /** Each variable, and the key that it stands for. */
  static final Map<String, String> VARIABLES = variables();

  private static final boolean WINDOWS = System.getProperty("os.name", "").startsWith("Windows");

  private final Map<?, ?> variables;

  /** Null stands for this process's own. */
  public Environment(@Nullable Object variables) {
    this.variables = variables instanceof Map<?, ?> given ? given : ofProcess();
  }

  private static Map<String, String> ofProcess() {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.putIfAbsent("HOME", System.getProperty("user.home", ""));
    return variables;
  }

  private static Map<String, String> variables() {
    Map<String, String> keys = new HashMap<>();
    String regular =
        "host hostaddr port user password passfile service options require_auth connect_timeout"
            + " channel_binding target_session_attrs load_balance_hosts sslmode requiressl"
            + " sslnegotiation sslrootcert sslcrl sslcrldir sslcert sslkey sslcertmode sslsni"
            + " ssl_min_protocol_version ssl_max_protocol_version requirepeer gssencmode"
            + " gssdelegation gsslib krbsrvname client_encoding min_protocol_version";
    for (String key : regular.split(" ", -1)) {
      boolean keepsUnderscore = key.equals("connect_timeout");
      keys.put("PG" + (keepsUnderscore ? key : key.replace("_", "")).toUpperCase(Locale.ROOT), key);
    }
    keys.put("PGDATABASE", "dbname");
    keys.put("PGAPPNAME", "application_name");
    return Map.copyOf(keys);
  }

  /** The URL to use where none was given. One that says nothing leaves all to the variables. */
  public String url() {
    String url = get("DATABASE_URL");
    return url == null ? "postgresql://" : url;
  }

  @Nullable String get(String variable) {
    return variables.get(variable) instanceof String value && !value.isEmpty() ? value : null;
  }

  List<Given> options() {
    List<Given> options = new ArrayList<>();
    VARIABLES.forEach(
        (variable, key) -> {
          String value = get(variable);
          if (value != null) {
            options.add(new Given(key, value, variable));
          }
        });
    return options;
  }

  /** The server's settings that have variables of their own. */
  Map<String, String> serverSettings() {
    Map<String, String> settings = new HashMap<>();
    Map.of("PGTZ", "timezone", "PGDATESTYLE", "datestyle", "PGGEQO", "geqo")
        .forEach(
            (variable, setting) -> {
              String value = get(variable);
              if (value != null && !value.equalsIgnoreCase("default")) {
                settings.put(setting, value);
              }
            });
    return settings;
  }

  @Nullable Path passwordFile() {
    return personal(".pgpass", "pgpass.conf");
  }

  @Nullable Path serviceFile() {
    return personal(".pg_service.conf", ".pg_service.conf");
  }

  @Nullable Path tlsFile(String name) {
    return personal(".postgresql/" + name, name);
  }

  private @Nullable Path personal(String onUnix, String onWindows) {
    String home = get(WINDOWS ? "APPDATA" : "HOME");
    if (home == null) {
      return null;
    }
    return WINDOWS ? Path.of(home, "postgresql", onWindows) : Path.of(home, onUnix);
  }
}
