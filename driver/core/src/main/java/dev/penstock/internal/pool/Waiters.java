package dev.penstock.internal.pool;

import dev.penstock.internal.common.Use;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The queue for a pool's connections. Guarded by the pool's lock. */
final class Waiters {
  /** Those for whom a connection is being opened. They are ahead of the queue. */
  final Set<Waiter> dialling = new LinkedHashSet<>();

  /** Those who have yet to be told of a refusal, oldest first, and how to tell each. */
  final Map<Waiter, Runnable> refused = new LinkedHashMap<>();

  private final NavigableSet<Waiter> queue = new TreeSet<>();

  /** Those in the queue that the rescue connection could serve. */
  private final NavigableSet<Waiter> statements = new TreeSet<>();

  private long turns;
  private long leastPatience = Long.MAX_VALUE;

  void add(Waiter waiter) {
    waiter.turn = ++turns;
    leastPatience = Math.min(leastPatience, waiter.patience);
    queue.add(waiter);
    if (waiter.use == Use.STATEMENT) {
      statements.add(waiter);
    }
  }

  /** Returns whether it was still waiting. */
  boolean remove(Waiter waiter) {
    statements.remove(waiter);
    return queue.remove(waiter) || dialling.remove(waiter);
  }

  @Nullable Waiter first() {
    return queue.isEmpty() ? null : queue.first();
  }

  @Nullable Waiter firstStatement() {
    return statements.isEmpty() ? null : statements.first();
  }

  int queued() {
    return queue.size();
  }

  /** How many wait for a connection to themselves. Statements are counted where they queue. */
  int exclusive() {
    return queue.size()
        - statements.size()
        + (int) dialling.stream().filter(each -> each.use != Use.STATEMENT).count();
  }

  /** Those in the queue that match. */
  List<Waiter> matching(Predicate<Waiter> test) {
    return queue.stream().filter(test).toList();
  }

  /** Takes one out. It stays among the {@link #refused} until it has been told. */
  void refuse(Waiter waiter, Runnable tell) {
    refused.put(waiter, tell);
    remove(waiter);
  }

  /** Those who have waited their time, during which the queue has not moved. */
  List<Waiter> expired(long now, long lastMoved, long lastRescue) {
    if (now - lastMoved < leastPatience) {
      return List.of();
    }
    return matching(
        each ->
            now - each.since >= each.patience
                && now - lastMoved >= each.patience
                && (each.use != Use.STATEMENT || now - lastRescue >= each.patience));
  }
}
