package dev.penstock.internal.codec;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the value of binaryTransferEnable or binaryTransferDisable. */
final class BinaryTransferOption {
  private static final int NEAR_MATCHES = 3;

  private BinaryTransferOption() {}

  static Set<Integer> parse(String option, String list) {
    return Stream.of(list.split(","))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .map(name -> oidOf(option, name))
        .collect(Collectors.toUnmodifiableSet());
  }

  private static int oidOf(String option, String name) {
    if (name.matches("[1-9][0-9]{0,9}") && Long.parseLong(name) >>> 32 == 0) {
      return Oids.parse(name);
    }
    PgType type = TypeSettings.DEFAULT.builtIn.find(name);
    if (type == null) {
      throw new IllegalArgumentException(
          "%s names an unknown type: %s. Did you mean %s? A custom type goes by its OID."
              .formatted(option, name, String.join(", ", nearest(name))));
    }
    return type.oid;
  }

  private static List<String> nearest(String name) {
    BuiltInTypes types = TypeSettings.DEFAULT.builtIn;
    String folded = name.toLowerCase(Locale.ROOT);
    return types.names().stream()
        .flatMap(known -> Stream.of(known, known + "_array", known + "[]"))
        .filter(known -> types.find(known) != null)
        .sorted(Comparator.comparingInt(known -> editDistance(folded, known)))
        .limit(NEAR_MATCHES)
        .map(known -> folded.equals(name) ? known : known.toUpperCase(Locale.ROOT))
        .toList();
  }

  private static int editDistance(String from, String to) {
    int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = costs[0]++;
      for (int j = 1; j < costs.length; j++) {
        int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replaced, Math.min(costs[j], costs[j - 1]) + 1);
      }
    }
    return costs[to.length()];
  }
}
