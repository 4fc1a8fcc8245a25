package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.adba.Member.Role;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Lease;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each of a session's members starts. It runs only in the session's mailbox, or on the
 * network thread that the mailbox runs on.
 *
 * <p>It asks two things of the next member: {@link #obstacle}, is there a reason not to run it; and
 * {@link #mustWait}, could an unfinished member still give it one. An obstacle is acted on only
 * when nothing is unfinished, so that every outcome is that of running the members one by one.
 */
final class Scheduler {
  private final SessionCore session;
  private final Ledger ledger;
  private final Completions transactions;

  /** The group whose members are taking their turns. Null until there is a connection. */
  private @Nullable Group<?, ?> current;

  private @Nullable Lease lease;

  /** Why the session can run nothing more. */
  private @Nullable PenstockException stopped;

  // Of the member that started last, groups aside.
  private boolean lastWasCatch;
  private boolean lastRunsAlone;

  private boolean aborted;
  private boolean closing;
  private boolean advancing;

  Scheduler(SessionCore session, Ledger ledger, Completions transactions) {
    this.session = session;
    this.ledger = ledger;
    this.transactions = transactions;
  }

  /** Starts on a top-level group: first the set-up of the connection, if any, then the session. */
  void run(Group<?, ?> top, Lease on) {
    lease = on;
    enter(top, null);
  }

  /** Null once the session has stopped or given its connection back. */
  @Nullable Lease lease() {
    return lease;
  }

  /** Lets go of the connection, so that it can return to the pool. */
  void disconnect() {
    lease = null;
  }

  /** No more will run. What is left is skipped or, after an abort, fails. */
  void stop(PenstockException cause, boolean abort) {
    stopped = cause;
    aborted = abort;
    lease = null;
  }

  /** The reason for the abort, if there was one. */
  @Nullable Throwable abortCause() {
    return aborted ? stopped : null;
  }

  void enqueue(Member<?, ?> member) {
    Group<?, ?> group = member.group();
    if (group != session.root()
        && (stopped != null || (group.group != null && !group.hasArrived()))) {
      ledger.addOrphan(member);
    }
    if (stopped == null || group == session.root()) {
      group.waiting.add(member);
    }
    closing |= member.role() == Role.CLOSE;
    advance();
  }

  /** Starts every member that can start now. */
  void advance() {
    if (advancing) {
      return;
    }
    advancing = true;
    try {
      do {
        if (stopped != null) {
          ledger.failUnfinished(stopped);
          current = current == null ? session.root() : current;
        }
      } while (step());
      if (stopped != null) {
        ledger.refuseOrphans(reasonToStop(stopped));
        if (aborted) {
          ledger.failLate(stopped);
        }
        session.end(stopped);
      }
    } finally {
      advancing = false;
    }
  }

  private boolean step() {
    Group<?, ?> group = current;
    if (group == null) {
      return false;
    }
    Member<?, ?> member = group.waiting.next(group.parallel);
    if (member == null) {
      return tryToLeave(group);
    }
    // A group's members may each belong elsewhere, so it opens no transaction on the way in.
    Completion in = member.role() == Role.GROUP ? transactions.open() : transactions.of(member);
    Chain chain = group.chainIn(in);
    Throwable obstacle = obstacle(member, group, in, chain);
    if ((obstacle != null ? !ledger.isEmpty() : mustWait(member, group, in))
        || waitsForRoom(member, obstacle)) {
      return false;
    }
    group.waiting.remove(member);
    member.leaveBacklog();
    member.started = true;
    member.chain = chain;
    if (member instanceof Group<?, ?> inner) {
      enter(inner, obstacle);
      return true;
    }
    track(member, in);
    lastWasCatch = in != null && member.role() == Role.CATCH;
    lastRunsAlone = member instanceof LocalMember || (in != null && member.mayEndTransaction());
    if (obstacle != null) {
      member.refuse(obstacle);
    } else {
      group.limitTimeOf(member);
      member.start();
    }
    return true;
  }

  private @Nullable Throwable obstacle(
      Member<?, ?> member, Group<?, ?> group, @Nullable Completion in, @Nullable Chain chain) {
    Role role = member.role();
    if (member.isResolved()) {
      return member.failure();
    } else if (!aborted && (role == Role.CLOSE || role == Role.CATCH)) {
      return null;
    } else if (stopped != null) {
      return reasonToStop(stopped);
    }
    Throwable earlier = group.reasonToSkip();
    if (earlier == null && chain != null) {
      earlier = chain.failure;
    }
    if (earlier == null) {
      earlier = Completions.reasonToSkip(member, in);
    }
    if (earlier != null) {
      return Outcome.skip(earlier);
    } else if (group.isOutOfTime()) {
      return Failures.of(Failures.CANCELLED, "The group's timeout passed before this was sent.");
    }
    return group.isUndecided() ? null : member.defect();
  }

  private boolean mustWait(Member<?, ?> member, Group<?, ?> group, @Nullable Completion in) {
    Role role = member.role();
    boolean undecided = group.isUndecided() && stopped == null;
    if (role != Role.CLOSE && (undecided || (role != Role.GROUP && member.awaitsStage()))) {
      return true;
    }
    Member<?, ?> last = ledger.last();
    if (last == null) {
      return false;
    }
    // In a transaction the server itself skips what follows a failure, so members can pipeline.
    // That is no longer so past its end, nor around SQL that could end it.
    boolean sameTransaction = in != null && last.transaction == in;
    boolean depends = group.isDependent() || (group.group != null && last.transaction != null);
    if ((depends && last.group == group && !sameTransaction)
        || (in != null && member.mayEndTransaction())
        || lastRunsAlone
        || group.isTimed()) {
      return true;
    }

    return switch (role) {
      case BARRIER, CLOSE -> true;
      case CATCH -> false;
      case STATEMENT -> lastWasCatch;
      case GROUP -> lastWasCatch || member.timeoutNanos > 0;
      case TRANSACTION_END -> transactions.endMustWait(in);
    };
  }

  private boolean waitsForRoom(Member<?, ?> member, @Nullable Throwable obstacle) {
    if (lease == null || lease.hasRoom()) {
      return false;
    }
    return switch (member.role()) {
      case TRANSACTION_END -> true;
      case CLOSE -> !lease.isBusy(); // what still runs by then has been given up on
      default -> obstacle == null && member instanceof SqlMember;
    };
  }

  private void enter(Group<?, ?> group, @Nullable Throwable obstacle) {
    current = group;
    group.started = true;
    group.onEnter(obstacle);
  }

  /** A group takes its own place in the order behind its last member. */
  private boolean tryToLeave(Group<?, ?> group) {
    Group<?, ?> outer = group.group;
    boolean complete = group.isClosed() || stopped != null || (closing && outer != null);
    boolean skipped = group.reasonToSkip() != null || stopped != null;
    if (group == session.root()
        || !complete
        || (skipped ? !ledger.isEmpty() : group.isUndecided())) {
      return false;
    }
    current = outer;
    Completion in = transactions.of(group);
    group.chain = outer == null ? null : outer.chainIn(in);
    track(group, in);
    if (stopped != null) {
      group.onStopped(reasonToStop(stopped));
    }
    group.succeed(null);
    return true;
  }

  private void track(Member<?, ?> member, @Nullable Completion in) {
    transactions.onStart(member, in);
    ledger.add(member);
  }

  /** The members of a group that have started and not finished. */
  List<Member<?, ?>> unfinishedMembersOf(Group<?, ?> group) {
    return Stream.concat(ledger.unfinished(), Stream.ofNullable(current))
        .filter(member -> member.group == group)
        .toList();
  }

  private Throwable reasonToStop(PenstockException cause) {
    return aborted ? cause : Outcome.skip(cause);
  }
}
