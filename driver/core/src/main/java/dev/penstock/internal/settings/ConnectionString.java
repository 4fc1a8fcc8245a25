package dev.penstock.internal.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * A URL or a string of key=value pairs. No message quotes any of it, since a stray character in a
 * password can move that password into any other part.
 *
 * @param base what stands before a URL's query, less the password; empty for pairs
 * @param baseOptions what that part says, with the password
 * @param pairs the rest
 */
record ConnectionString(String base, List<Given> baseOptions, List<Pair> pairs) {
  /** An option, and how the string spells it. */
  record Pair(Given option, String spelling) {
    @Override
    public String toString() {
      return option.toString();
    }
  }

  static ConnectionString parse(String text) {
    return text.startsWith("jdbc:") || text.matches("(?s)\\s*[\\w+:]+://.*")
        ? UrlParser.parse(text)
        : PairParser.parse(text);
  }

  boolean isJdbc() {
    return base.startsWith("jdbc:");
  }

  /** In order. A later one replaces an earlier one. */
  List<Given> options() {
    List<Given> options = new ArrayList<>(baseOptions);
    pairs.forEach(pair -> options.add(pair.option()));
    return options;
  }

  /** The string without its password and without the options that are secret. */
  String without(Predicate<Given> secret) {
    List<String> shown =
        pairs.stream().filter(pair -> !secret.test(pair.option())).map(Pair::spelling).toList();
    return base.isEmpty()
        ? String.join(" ", shown)
        : base + (shown.isEmpty() ? "" : "?") + String.join("&", shown);
  }

  /** Whether what follows this option may be the rest of a password that was not escaped. */
  static boolean mayRunOn(Given option) {
    return Given.normalize(option.key()).endsWith("password");
  }

  @Override
  public String toString() {
    return without(option -> true);
  }
}
