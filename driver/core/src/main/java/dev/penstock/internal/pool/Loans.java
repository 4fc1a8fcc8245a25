package dev.penstock.internal.pool;

import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.Durations;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Which connections are out, for what and since when. Not thread-safe. */
final class Loans {
  private record Loan(Use use, long since) {}

  /** Oldest first. */
  private final Map<Connection, Loan> out = new LinkedHashMap<>();

  private int exclusive;

  void add(Connection connection, Use use) {
    out.put(connection, new Loan(use, System.nanoTime()));
    exclusive += use == Use.SHARED ? 0 : 1;
  }

  void remove(Connection connection) {
    Loan loan = out.remove(connection);
    exclusive -= loan == null || loan.use == Use.SHARED ? 0 : 1;
  }

  /** What a connection is out for. One that is not has been closed. */
  Use useOf(Connection connection) {
    Loan loan = out.get(connection);
    return loan == null ? Use.SESSION : loan.use;
  }

  /** How many are out to one borrower each. */
  int exclusive() {
    return exclusive;
  }

  /** Such as "10 of 10 busy (9 transactions, 1 shared), 41 waiting." */
  String describe(int poolSize, int waiting) {
    Map<Use, Long> counts =
        out.values().stream()
            .collect(Collectors.groupingBy(Loan::use, TreeMap::new, Collectors.counting()));
    String uses =
        counts.entrySet().stream()
            .sorted(Map.Entry.<Use, Long>comparingByValue().reversed())
            .map(count -> count.getKey().counted(count.getValue()))
            .collect(Collectors.joining(", "));
    String oldest =
        out.values().stream()
            .filter(loan -> loan.use != Use.SHARED)
            .findFirst()
            .map(loan -> Durations.describe(Duration.ofNanos(System.nanoTime() - loan.since)))
            .map(age -> " The oldest has been out for " + age + ".")
            .orElse("");
    return "%s of %s busy (%s), %s waiting.%s"
        .formatted(out.size(), poolSize, uses, waiting, oldest);
  }
}
