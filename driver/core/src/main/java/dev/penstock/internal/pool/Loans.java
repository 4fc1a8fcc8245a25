package dev.penstock.internal.pool;

import dev.penstock.internal.common.Durations;
import dev.penstock.internal.common.Use;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.NetworkThread;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which connections are out, to whom and since when. Guarded by the pool's lock. */
final class Loans {
  private static final long BLOCKED = TimeUnit.MILLISECONDS.toNanos(100);

  private record Entry(Waiter waiter, long since) {}

  /** Oldest first. */
  private final Map<Connection, Entry> out = new LinkedHashMap<>();

  void add(Connection connection, Waiter waiter, long now) {
    out.put(connection, new Entry(waiter, now));
  }

  void remove(Connection connection) {
    out.remove(connection);
  }

  /** How many are out for more than standalone statements. */
  long held() {
    return out.values().stream().filter(loan -> loan.waiter.use != Use.STATEMENT).count();
  }

  /** How many are out for work that came after this waiter. */
  long youngerThan(@Nullable Waiter waiter) {
    return waiter == null
        ? 0
        : out.values().stream().filter(loan -> loan.waiter.workSince - waiter.since > 0).count();
  }

  Map<Connection, Borrower> borrowers() {
    Map<Connection, Borrower> borrowers = new HashMap<>();
    out.forEach((connection, loan) -> borrowers.put(connection, loan.waiter.borrower));
    return borrowers;
  }

  /** Such as "10 of 10 busy (9 transactions, 1 statement), 41 waiting." */
  String describe(int poolSize, int waiting, long now) {
    Map<Use, Long> counts =
        out.values().stream()
            .collect(
                Collectors.groupingBy(
                    loan -> loan.waiter.use, TreeMap::new, Collectors.counting()));
    String uses =
        counts.entrySet().stream()
            .sorted(Map.Entry.<Use, Long>comparingByValue().reversed())
            .map(count -> count.getKey().counted(count.getValue()))
            .collect(Collectors.joining(", "));
    String oldest =
        out.values().stream()
            .findFirst()
            .map(loan -> Durations.describe(Duration.ofNanos(now - loan.since)))
            .map(age -> " The oldest has been out for " + age + ".")
            .orElse("");
    String blocked =
        out.keySet().stream()
            .map(Connection::thread)
            .filter(thread -> thread.busyFor(now) > BLOCKED)
            .findFirst()
            .map(thread -> NetworkThread.blockingFrame(thread.runner().getStackTrace()))
            .map(frame -> " Your code blocks a connection's network thread, at " + frame + ".")
            .orElse("");
    return "%s of %s busy (%s), %s waiting.%s%s"
        .formatted(out.size(), poolSize, uses, waiting, oldest, blocked);
  }
}
