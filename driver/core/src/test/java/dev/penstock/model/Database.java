package dev.penstock.model;

import dev.penstock.model.Program.Fault;
import dev.penstock.model.Program.Kind;
import dev.penstock.model.Program.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jdk.incubator.sql2.TransactionOutcome;

/** The model's server: the committed rows, the open transaction, and what an operation yields. */
final class Database {
  static final Outcome COMMITTED = Outcome.success(TransactionOutcome.COMMIT);
  static final Outcome ROLLED_BACK = Outcome.success(TransactionOutcome.ROLLBACK);

  /** Ordered, so that what is known can only grow. */
  enum Certainty {
    NO,
    PERHAPS,
    YES;

    Certainty or(Certainty other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  private final List<Op> writes = new ArrayList<>();
  private int committed;
  private int savepoint;
  private boolean inTransaction;

  /** Whether the server refuses statements until a rollback. */
  private Certainty aborted = Certainty.NO;

  /** Whether the driver must roll back, whatever the server's state. */
  private Certainty doomed = Certainty.NO;

  boolean inTransaction() {
    return inTransaction;
  }

  boolean mayBeAborted() {
    return aborted != Certainty.NO;
  }

  /** The rows that the session sees. */
  List<Integer> rows() {
    return writes.stream().flatMap(write -> write.rows().stream()).sorted().toList();
  }

  void begin() {
    inTransaction = true;
    savepoint = -1;
  }

  void doom(Certainty certainty) {
    if (inTransaction) {
      doomed = doomed.or(certainty);
    }
  }

  /** The outcomes of an operation that has its turn and its parameters. */
  Set<Outcome> outcomes(Op op) {
    if (op.fault() == Fault.BAD_PARAMETER && op.kind() != Kind.BATCH) {
      return Set.of(Outcome.BAD_PARAMETER);
    }
    Outcome healthy = healthyOutcome(op);
    if (!mayBeAborted() || op.kind() == Kind.LOCAL || op.kind() == Kind.ROLLBACK_TO_SAVEPOINT) {
      return Set.of(healthy);
    }
    // Both faults can be found before the server notices that the transaction is aborted.
    boolean foundFirst = op.fault() == Fault.SYNTAX || op.fault() == Fault.BAD_PARAMETER;
    return aborted == Certainty.PERHAPS || foundFirst
        ? Set.of(healthy, Outcome.SKIPPED, Outcome.TRANSACTION_ABORTED)
        : Set.of(Outcome.SKIPPED, Outcome.TRANSACTION_ABORTED);
  }

  private Outcome healthyOutcome(Op op) {
    return switch (op.fault()) {
      case SYNTAX -> Outcome.SYNTAX_ERROR;
      case CHECK -> Outcome.CHECK_VIOLATION;
      case EXPIRES -> Outcome.STOPPED;
      case BAD_PARAMETER -> Outcome.BAD_PARAMETER;
      case FAILED_PARAMETER -> Outcome.FAILED_PARAMETER;
      case USER_CODE_THROWS -> Outcome.USER_FAILURE;
      case DEFERRED_CONSTRAINT -> inTransaction ? result(op) : Outcome.DEFERRED_VIOLATION;
      case NONE -> result(op);
    };
  }

  private Outcome result(Op op) {
    return switch (op.kind()) {
      case INSERT -> Outcome.success(1L);
      case INSERT_RETURNING -> Outcome.success(op.rows());
      case BATCH -> Outcome.success(Collections.nCopies(op.rows().size(), 1L));
      case READ, STREAM -> Outcome.success(Stream.concat(Stream.of(0), rows().stream()).toList());
      case LOCAL -> Outcome.success(op.id());
      case SCRIPT, CALL, SAVEPOINT -> Outcome.success(null);
      case ROLLBACK_TO_SAVEPOINT -> savepoint < 0 ? Outcome.NO_SAVEPOINT : Outcome.success(null);
    };
  }

  /** Takes the effect of an operation that was not skipped. */
  void apply(Op op, Outcome outcome) {
    if (outcome.succeeded()) {
      execute(op);
    } else if (outcome.equals(Outcome.USER_FAILURE)) {
      execute(op);
      doom(Certainty.YES);
    } else if (outcome.equals(Outcome.BAD_PARAMETER) || outcome.equals(Outcome.FAILED_PARAMETER)) {
      doom(Certainty.YES);
      if (inTransaction && op.kind() == Kind.BATCH && op.fault() == Fault.BAD_PARAMETER) {
        // The elements that have already left can be undone only by a server error.
        aborted = aborted.or(Certainty.PERHAPS);
      }
    } else if (inTransaction && isCancelledStream(op, outcome)) {
      // A stream whose statement has ended is stopped on the client, by dropping its last rows.
      aborted = aborted.or(Certainty.PERHAPS);
      doom(Certainty.PERHAPS);
    } else if (inTransaction) {
      aborted = Certainty.YES;
    }
  }

  private static boolean isCancelledStream(Op op, Outcome outcome) {
    return op.kind() == Kind.STREAM
        && op.fault() != Fault.EXPIRES
        && outcome.equals(Outcome.STOPPED);
  }

  private void execute(Op op) {
    if (op.kind() == Kind.SAVEPOINT) {
      savepoint = writes.size();
    } else if (op.kind() == Kind.ROLLBACK_TO_SAVEPOINT) {
      keep(savepoint);
      aborted = Certainty.NO;
    } else {
      writes.add(op);
    }
    if (!inTransaction) {
      committed = writes.size();
    }
  }

  /** The outcomes of an attempt to commit. */
  Set<Outcome> commitOutcomes() {
    boolean violated = writes.stream().anyMatch(op -> op.fault() == Fault.DEFERRED_CONSTRAINT);
    Outcome healthy = violated ? Outcome.DEFERRED_VIOLATION : COMMITTED;
    // What may have failed on the server has otherwise failed on the client.
    return switch (mayBeAborted() ? Certainty.YES : doomed) {
      case NO -> Set.of(healthy);
      case PERHAPS -> Set.of(healthy, ROLLED_BACK);
      case YES -> Set.of(ROLLED_BACK);
    };
  }

  void end(boolean commit) {
    if (!commit) {
      keep(committed);
    }
    committed = writes.size();
    inTransaction = false;
    aborted = Certainty.NO;
    doomed = Certainty.NO;
  }

  private void keep(int count) {
    writes.subList(count, writes.size()).clear();
  }
}
