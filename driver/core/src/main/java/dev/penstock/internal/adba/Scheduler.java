package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.adba.Member.Role;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.protocol.Command;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each of a session's members starts, and publishes their outcomes in that order. It
 * runs only in the session's mailbox, or on the network thread that the mailbox runs on.
 *
 * <p>It asks two things of the next member: {@link #obstacle}, is there a reason not to run it; and
 * {@link #mustWait}, could an unfinished member still give it one. An obstacle is acted on only
 * when nothing is unfinished, so that every outcome is that of running the members one by one.
 */
final class Scheduler {
  /** Started and not yet published, oldest first. */
  private final ArrayDeque<Member<?, ?>> started = new ArrayDeque<>();

  /** Out of the order, and waiting for an outcome that the application decides. */
  private final Set<Member<?, ?>> late = new LinkedHashSet<>();

  /** Groups that hold members but were never submitted. */
  private final Set<Group<?, ?>> unsubmitted = new LinkedHashSet<>();

  private final SessionCore session;

  /** The group whose members are taking their turns. Null until there is a connection. */
  private @Nullable Group<?, ?> current;

  private @Nullable Connection connection;
  private @Nullable Transaction transaction;

  /** Why the session can run nothing more. */
  private @Nullable PenstockException stopped;

  private boolean aborted;
  private boolean closing;
  private boolean catchPending;

  /** Whether a member failed on the client inside a transaction that plain SQL began. */
  private boolean sqlTransactionDoomed;

  private boolean advancing;
  private boolean retiring;

  Scheduler(SessionCore session) {
    this.session = session;
  }

  /** Starts on a top-level group: first the set-up of the connection, if any, then the session. */
  void run(Group<?, ?> top, Connection on) {
    connection = on;
    enter(top, null);
  }

  void enqueue(Member<?, ?> member) {
    Group<?, ?> group = member.group();
    if (stopped != null && group != session.root()) {
      member.refuse(reasonToStop(stopped));
      member.publish();
      return;
    }
    group.waiting.add(member);
    if (member instanceof Group<?, ?> arrived) {
      unsubmitted.remove(arrived);
    } else if (member.role() == Role.CLOSE) {
      closing = true;
    } else if (group.group != null && !group.hasArrived()) {
      unsubmitted.add(group);
    }
    advance();
  }

  /** No more will run. What is left is skipped or, after an abort, fails. */
  void stop(PenstockException cause, boolean abort) {
    if (stopped == null) {
      stopped = cause;
      aborted = abort;
      connection = null;
    }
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
          windDown(stopped);
        }
      } while (step());
      if (stopped != null) {
        finish(aborted ? reasonToStop(stopped) : stopped);
      }
    } finally {
      advancing = false;
    }
  }

  private void windDown(PenstockException cause) {
    for (Member<?, ?> member = started.peek(); member != null; member = started.peek()) {
      member.fail(cause);
    }
    if (current == null) {
      current = session.root();
    }
  }

  private boolean step() {
    Group<?, ?> group = current;
    if (group == null) {
      return false;
    }
    Member<?, ?> member = group.next();
    if (member == null) {
      return tryToLeave(group);
    }
    // A group's members may each belong elsewhere, so it opens no transaction on the way in.
    Transaction in = member.role() == Role.GROUP ? transaction : transactionOf(member);
    Chain chain = group.chainIn(in);
    Throwable obstacle = obstacle(member, group, in, chain);

    if ((obstacle != null ? !started.isEmpty() : mustWait(member, group, in))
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
    catchPending = in != null && member.role() == Role.CATCH;
    if (obstacle != null) {
      member.refuse(obstacle);
    } else {
      group.limitTimeOf(member);
      member.start();
    }
    return true;
  }

  /** The open transaction, or else the one that the member is the first of. */
  private @Nullable Transaction transactionOf(Member<?, ?> member) {
    Transaction own = member.submittedIn;
    return transaction != null || own == null || own.ended ? transaction : own;
  }

  private @Nullable Throwable obstacle(
      Member<?, ?> member, Group<?, ?> group, @Nullable Transaction in, @Nullable Chain chain) {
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
    if (earlier == null && in != null && role != Role.TRANSACTION_END) {
      earlier = in.beginFailure;
    }
    if (earlier == null
        && role != Role.GROUP
        && member.submittedIn != null
        && member.submittedIn != in) {
      earlier =
          new IllegalStateException(
              "Its turn came outside the transaction that it was submitted in. Submit a group,"
                  + " and all of its members, between the start and the end of one transaction.");
    }
    if (earlier != null) {
      return Member.skip(earlier);
    }
    if (group.isOutOfTime()) {
      return Failures.of(Failures.CANCELLED, "The group's timeout passed before this was sent.");
    }
    return group.isUndecided() ? null : member.defect();
  }

  private boolean mustWait(Member<?, ?> member, Group<?, ?> group, @Nullable Transaction in) {
    Role role = member.role();
    boolean undecided = group.isUndecided() && stopped == null;
    if (role != Role.CLOSE && (undecided || (role != Role.GROUP && member.awaitsStage()))) {
      return true;
    }
    Member<?, ?> last = started.peekLast();
    if (last == null) {
      return false;
    }
    // In a transaction the server itself skips what follows a failure, so members can pipeline.
    boolean sameTransaction = in != null && last.transaction == in;
    // A failure in a transaction that ends inside a group skips the rest of that group too.
    boolean depends = group.isDependent() || (group.group != null && last.transaction != null);
    if ((depends && last.group == group && !sameTransaction) || group.isTimed()) {
      return true;
    }
    return switch (role) {
      case BARRIER, CLOSE -> true;
      case CATCH -> false;
      case STATEMENT -> catchPending;
      case GROUP -> catchPending || member.timeoutNanos > 0;
      case TRANSACTION_END -> in == null || !in.begun || in.userCodeRunning > 0;
    };
  }

  private boolean waitsForRoom(Member<?, ?> member, @Nullable Throwable obstacle) {
    if (connection == null || connection.isReady()) {
      return false;
    }
    return switch (member.role()) {
      case TRANSACTION_END -> true;
      case CLOSE -> !connection.isBusy(); // what still runs by then has been given up on
      default -> obstacle == null && member instanceof Request;
    };
  }

  private void enter(Group<?, ?> group, @Nullable Throwable obstacle) {
    current = group;
    group.started = true;
    group.onEnter(obstacle);
  }

  /** A group takes its own place in the order behind its last member. */
  private boolean tryToLeave(Group<?, ?> group) {
    boolean top = group.group == null;
    boolean complete = group.isClosed() || stopped != null || (closing && !top);
    boolean skipped = group.reasonToSkip() != null || stopped != null;
    if (group == session.root()
        || !complete
        || (skipped ? !started.isEmpty() : group.isUndecided())) {
      return false;
    }
    current = group.group;
    Transaction in = transactionOf(group);
    if (!top) {
      group.chain = group.group().chainIn(in);
    }
    track(group, in);
    if (stopped != null) {
      group.onStopped(reasonToStop(stopped));
    }
    group.succeed(null);
    return true;
  }

  private void track(Member<?, ?> member, @Nullable Transaction in) {
    transaction = in;
    member.transaction = in;
    if (in != null && member.hasUserCode()) {
      in.userCodeRunning++;
    }
    started.add(member);
  }

  /** Publishes the oldest members, as far as their outcomes are known. */
  void retire() {
    if (retiring) {
      return;
    }
    retiring = true;
    try {
      while (!started.isEmpty() && started.peek().isResolved()) {
        Member<?, ?> member = started.remove();
        member.conclude();
        spreadFailure(member);
        release(member);
        if (member.group != null) {
          member.group.results.add(member);
        }
      }
    } finally {
      retiring = false;
    }
  }

  private void spreadFailure(Member<?, ?> member) {
    Throwable failure = member.failure();
    if (failure != null && member.chain != null && member.chain.failure == null) {
      member.chain.failure = Member.origin(failure);
    }
    Transaction in = member.transaction;
    if (in != null) {
      in.doomed |= member.failedOnClient();
      in.userCodeRunning -= member.hasUserCode() ? 1 : 0;
    } else {
      sqlTransactionDoomed =
          connection != null
              && connection.backend().inTransaction()
              && (sqlTransactionDoomed || member.failedOnClient());
    }
  }

  /** Publishes a member, or keeps it until its late outcome comes. */
  void release(Member<?, ?> member) {
    if (member.isLate()) {
      late.add(member);
    } else {
      member.publish();
    }
  }

  void onSettledLate(Member<?, ?> member) {
    if (late.remove(member)) {
      member.publish();
      if (member.group != null) {
        member.group.results.onSettledLate(member);
      }
    }
  }

  /** Settles what has no turn to take, and then the session's own stage. */
  void finish(@Nullable Throwable failure) {
    for (Group<?, ?> group : unsubmitted) {
      Throwable reason =
          stopped != null
              ? reasonToStop(stopped)
              : Member.skip(new IllegalStateException("Its group was never submitted."));
      for (Member<?, ?> member : group.waiting) {
        member.leaveBacklog();
        member.refuse(reason);
        member.publish();
      }
      group.waiting.clear();
    }
    unsubmitted.clear();
    if (aborted) {
      List.copyOf(late).forEach(member -> member.settleLate(null, failure));
    }
    Group<?, ?> root = session.root();
    if (!root.isResolved()) {
      if (failure != null) {
        root.onStopped(failure);
      }
      root.conclude();
      release(root);
      session.onEnded();
    }
  }

  private Throwable reasonToStop(PenstockException cause) {
    return aborted ? cause : Member.skip(cause);
  }

  // What members call as they run.

  /** The members of a group that have started and not finished. */
  List<Member<?, ?>> unfinishedMembersOf(Group<?, ?> group) {
    return Stream.concat(started.stream(), Stream.ofNullable(current))
        .filter(member -> member.group == group)
        .toList();
  }

  /** Null once the session has stopped or given its connection back. */
  @Nullable Connection connection() {
    return connection;
  }

  /** Lets go of the connection, so that it can return to the pool. */
  void disconnect() {
    connection = null;
  }

  /** Sends a member's request, behind the BEGIN of its transaction if it is the first. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void send(Request request) {
    Connection to = Objects.requireNonNull(connection);
    Transaction in = transaction;
    if (in != null && !in.begun && request.scope() == Request.Scope.TRANSACTION) {
      in.begun = true;
      Command begin = Command.of("BEGIN", Request.Form.STATEMENT, Request.Scope.BEGIN);
      begin.done().whenComplete((done, failure) -> in.beginFailure = failure);
      to.send(begin);
    }
    to.send(request);
  }

  /** Ends the open transaction, if any, and returns whether to commit it. */
  boolean endTransaction(boolean mayCommit) {
    Transaction ending = transaction;
    boolean commit = mayCommit && !sqlTransactionDoomed && (ending == null || ending.tryCommit());
    if (ending != null) {
      ending.ended = true;
    }
    transaction = null;
    sqlTransactionDoomed = false;
    return commit;
  }
}
