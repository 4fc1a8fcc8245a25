package dev.penstock.differential;

import dev.penstock.differential.Step.Way;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Transactions take locks, a burst of steps is started, and the transactions end once some of those
 * steps have. No outcome depends on timing, so two correct pools agree on all of them.
 *
 * @param awaited the indexes of the steps that the holders wait for
 * @param readsLate whether the holders then also wait for a new statement on the pool
 */
record Program(
    int poolSize,
    boolean isFar,
    List<Holder> holders,
    List<Step> steps,
    List<Integer> awaited,
    boolean readsLate) {
  private static final int FOREVER_MILLIS = 600_000;

  enum Lock {
    ROW("update counter set n = n + 1000 where id = 0"),
    TABLE("lock table notice"),
    DEFERRED_CONSTRAINT("insert into claim select generate_series(1, 100)");

    final String sql;

    Lock(String sql) {
      this.sql = sql;
    }

    Step waiter(int id) {
      return switch (this) {
        case ROW -> Step.of(Schema.COUNT, 0, 1);
        case TABLE -> Step.of(Schema.READ_NOTICE);
        case DEFERRED_CONSTRAINT -> Step.of(Schema.CLAIM, id);
      };
    }
  }

  record Holder(Lock lock, boolean commits) {}

  /**
   * A plain pool serves in order. So the program ends there if, up to the last step that is
   * awaited, the holders and those who wait for them leave one connection free.
   */
  static Program random(long seed) {
    var random = new Random(new Random(seed).nextLong());
    int poolSize = random.nextInt(2, 7);
    var locks = new ArrayList<>(List.of(Lock.values()));
    Collections.shuffle(locks, random);
    List<Holder> holders =
        locks.stream()
            .limit(random.nextInt(1, Math.min(poolSize, 4)))
            .map(lock -> new Holder(lock, random.nextBoolean()))
            .toList();
    int spare = poolSize - holders.size() - 1;
    int awaitedPart = random.nextInt(5, 25);
    int length = awaitedPart + random.nextInt(25);
    var steps = new ArrayList<Step>();
    var awaited = new ArrayList<Integer>();
    for (int i = 0; i < length; i++) {
      int id = i + 1;
      Step waiter = holders.get(random.nextInt(holders.size())).lock.waiter(id);
      boolean isEarly = i < awaitedPart;
      if (random.nextInt(4) == 0 && (spare > 0 || !isEarly)) {
        spare--;
        // A transaction cannot be undone and tried again, so it keeps its connection as it waits.
        steps.add(random.nextInt(3) == 0 ? waiter.run(Way.IN_TRANSACTION, 0) : waiter);
      } else if (isEarly && random.nextInt(20) == 0) {
        awaited.add(i);
        steps.add(waiter.run(Way.TIMED, random.nextInt(20, 150)));
      } else {
        steps.add(unblocked(random, id));
        if (isEarly && random.nextBoolean()) {
          awaited.add(i);
        }
      }
    }
    return new Program(poolSize, random.nextBoolean(), holders, steps, awaited, spare >= 0);
  }

  private static Step unblocked(Random random, int id) {
    int nap = random.nextInt(8) == 0 ? 45 : 0;
    return switch (random.nextInt(20)) {
      case 0, 1 -> Step.of(Schema.DIVIDE, random.nextInt(3));
      case 2 -> Step.of(Schema.READ_SLOWLY, nap);
      case 3, 4, 5 -> Step.of(Schema.WRITE, id, nap);
      case 6, 7 -> Step.of(Schema.WRITE_IN_VIEW, id, nap);
      case 8 -> Step.of(Schema.WRITE_IN_FUNCTION, id);
      case 9 -> Step.of(Schema.COUNT, 1, 1);
      case 10 -> Step.of(Schema.QUIT, random.nextBoolean());
      case 11 -> Step.of(Schema.LITTER, id);
      case 12 -> Step.of(Schema.LITTER_IN_TRIGGER, id);
      case 13 -> Step.of(Schema.LITTER, id).run(Way.IN_TRANSACTION, 0);
      case 14 -> Step.of(Schema.WRITE, id, FOREVER_MILLIS).run(Way.TIMED, random.nextInt(20, 150));
      case 15 -> endless(random, id).run(Way.CANCELLED, random.nextInt(1, 80));
      case 16, 17 -> Step.of(Schema.READ_STATE, id).run(Way.AS_TENANT, 0);
      default -> Step.of(Schema.READ_STATE, id);
    };
  }

  /** The second text is one that the pool has never seen. */
  private static Step endless(Random random, int id) {
    return random.nextBoolean()
        ? Step.of(Schema.WRITE, id, FOREVER_MILLIS)
        : Step.of("select record($1)::text from pg_sleep(600)", id);
  }

  @Override
  public String toString() {
    var text = new StringBuilder();
    text.append("%s connections, far: %s, %s%n".formatted(poolSize, isFar, holders));
    for (int i = 0; i < steps.size(); i++) {
      text.append(
          "%2d %s %s%n".formatted(i, awaited.contains(i) ? "awaited" : "       ", steps.get(i)));
    }
    return text.toString();
  }
}
