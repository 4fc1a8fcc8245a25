package dev.penstock.model;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one session is asked to do, from attach to close. */
record Program(long seed, Settings settings, List<Step> steps) {
  /** The id under which the session's close is observed. Steps count from 1. */
  static final int CLOSE = 0;

  record Settings(
      boolean skipAfterFailure,
      boolean commitOnClose,
      int cacheSize,
      boolean delayedLink,
      int pausePercent) {}

  sealed interface Step {
    int id();
  }

  /** Opens a transaction. */
  record Begin(int id) implements Step {}

  record Catch(int id) implements Step {}

  /** Ends the transaction. A late veto is a {@code setRollbackOnly} that races with the COMMIT. */
  record End(int id, Ending ending, boolean lateVeto, boolean cancelled) implements Step {}

  /** The first {@code early} members are submitted before the group is. Its timeout is generous. */
  record Group(
      int id,
      boolean independent,
      boolean parallel,
      Condition condition,
      boolean collects,
      boolean timed,
      boolean cancelled,
      int early,
      List<Step> members)
      implements Step {}

  /** One operation. With {@link Trait#CHAINED}, a parameter waits for step {@code source}. */
  record Op(int id, Kind kind, Fault fault, List<Trait> traits, int source) implements Step {
    boolean is(Trait trait) {
      return traits.contains(trait);
    }

    /** The ids of the rows that it inserts, which no other operation uses. */
    List<Integer> rows() {
      return IntStream.range(0, kind.rows).mapToObj(row -> id * 10 + row).toList();
    }
  }

  enum Kind {
    INSERT(1),
    INSERT_RETURNING(1),
    BATCH(3),
    SCRIPT(2),
    CALL(1),
    READ(0),
    STREAM(0),
    LOCAL(0),
    SAVEPOINT(0),
    ROLLBACK_TO_SAVEPOINT(0);

    final int rows;

    Kind(int rows) {
      this.rows = rows;
    }
  }

  /** What is wrong with an operation. In a write of several rows, the last one carries it. */
  enum Fault {
    NONE,
    SYNTAX,
    CHECK,
    DEFERRED_CONSTRAINT,
    EXPIRES,
    BAD_PARAMETER,
    FAILED_PARAMETER,
    USER_CODE_THROWS
  }

  enum Trait {
    /** Runs long enough for a cancel to find it on the server. */
    SLOW,
    GENEROUS_TIMEOUT,
    LATE_PARAMETER,
    CHAINED,
    /** Calls {@code setRollbackOnly} from its user code. */
    VETOES,
    CANCELLED
  }

  enum Ending {
    COMMIT_MAYBE_ROLLBACK,
    ROLLBACK,
    BARE
  }

  enum Condition {
    NONE,
    TRUE,
    FALSE,
    FAILS
  }

  /** The program as text, a step a line, each followed by its note. */
  String listing(IntFunction<String> note) {
    return Stream.concat(
            steps.stream().flatMap(step -> lines(step, "", note)),
            Stream.of(line("", CLOSE, "close", note)))
        .collect(Collectors.joining("\n", "seed " + seed + ", " + settings + "\n", "\n"));
  }

  private static Stream<String> lines(Step step, String indent, IntFunction<String> note) {
    List<Step> members = step instanceof Group group ? group.members() : List.of();
    return Stream.concat(
        Stream.of(line(indent, step.id(), describe(step), note)),
        members.stream().flatMap(member -> lines(member, indent + "    ", note)));
  }

  private static String line(String indent, int id, String text, IntFunction<String> note) {
    return "  #%-3d %-60s %s".formatted(id, indent + text, note.apply(id));
  }

  private static String describe(Step step) {
    if (step instanceof Op op) {
      return op.kind()
          + when(op.fault() != Fault.NONE, op.fault())
          + when(!op.traits().isEmpty(), op.traits())
          + when(op.is(Trait.CHAINED), "to #" + op.source());
    }
    if (step instanceof Group group) {
      return "group"
          + when(group.independent(), "independent")
          + when(group.parallel(), "parallel")
          + when(group.condition() != Condition.NONE, "if " + group.condition())
          + when(group.collects(), "collecting")
          + when(group.timed(), "timed")
          + when(group.cancelled(), "cancelled")
          + when(group.early() > 0, "submitted after " + group.early() + " members");
    }
    if (step instanceof End end) {
      return "end "
          + end.ending()
          + when(end.lateVeto(), "then setRollbackOnly")
          + when(end.cancelled(), "cancelled");
    }
    return step instanceof Begin ? "begin" : "catch";
  }

  private static String when(boolean condition, Object word) {
    return condition ? " " + word : "";
  }
}
