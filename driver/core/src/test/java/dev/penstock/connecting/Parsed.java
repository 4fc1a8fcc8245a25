package dev.penstock.connecting;

import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;

import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.settings.SessionSettings;
import java.util.Map;

/** What a connection string means, without connecting to it or looking up its hosts. */
final class Parsed {
  private Parsed() {}

  static SessionSettings settings(String string, Map<String, String> environment) {
    return new SessionSettings(Map.of(), Map.of(URL, string, ENVIRONMENT, environment), true);
  }

  static SessionSettings settings(String string) {
    return settings(string, Map.of());
  }

  static ConnectionSettings connection(String string) {
    return settings(string).connection();
  }
}
