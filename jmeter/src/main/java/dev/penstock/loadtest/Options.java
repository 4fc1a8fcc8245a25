package dev.penstock.loadtest;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@code jmeter/run} has checked. An option that was not given is empty. */
record Options(Map<String, String> values, Map<String, String> properties) {
  /** Takes {@code name=value} for an option, and {@code -Jname=value} for a JMeter property. */
  static Options parse(String... arguments) {
    var options = new Options(new HashMap<>(), new HashMap<>());
    for (String argument : arguments) {
      String[] pair = argument.split("=", 2);
      if (pair[0].startsWith("-J")) {
        options.properties.put(pair[0].substring(2), pair[1]);
      } else {
        options.values.put(pair[0], pair[1]);
      }
    }
    return options;
  }

  boolean has(String name) {
    return !text(name).isEmpty();
  }

  String text(String name) {
    return values.getOrDefault(name, "");
  }

  Path path(String name) {
    return Path.of(text(name));
  }

  int number(String name, int otherwise) {
    return has(name) ? Integer.parseInt(text(name)) : otherwise;
  }

  List<String> list(String name) {
    return has(name) ? Arrays.asList(text(name).split(",", -1)) : List.of();
  }

  /** In rising order, each once. */
  List<Integer> numbers(String name) {
    return list(name).stream().map(Integer::valueOf).distinct().sorted().toList();
  }

  @Override
  public String toString() {
    return values.keySet().toString(); // The values may hold passwords.
  }
}
