package dev.penstock.internal.adba;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.common.Log;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.logging.Logger;
import java.util.stream.Stream;
import jdk.incubator.sql2.OperationGroup;
import org.jspecify.annotations.Nullable;

/** A group as the scheduler sees it: a queue of members, and the rules that bind them. */
abstract class Group<S extends @Nullable Object, T extends @Nullable Object>
    extends Member<T, OperationGroup<S, T>> {
  final MemberQueue waiting = new MemberQueue();
  final GroupResults<T> results = new GroupResults<>(this);
  final Admission admission;

  // Settings, fixed before the first member exists.
  volatile boolean parallel;
  volatile boolean independent;
  @Nullable CompletionStage<Boolean> condition;

  volatile boolean accepting = true;
  volatile Logger logger;

  /** Null for a session whose members depend on each other only inside a transaction. */
  private final @Nullable Chain ownChain;

  /** The chain that the group itself was on when its turn came. */
  private @Nullable Chain outerChain;

  /** Why neither the group nor its members run. */
  private @Nullable Throwable refusal;

  private final ClientTimer budgetTimer = new ClientTimer();
  private long deadline;
  private boolean declined;
  private boolean conditionFailed;
  private boolean arrived;
  private boolean closed;

  Group(SessionCore session, @Nullable Group<?, ?> parent, Admission admission, boolean dependent) {
    super(session, parent);
    this.admission = admission;
    this.ownChain = dependent ? new Chain() : null;
    this.logger = parent == null ? Log.DEFAULT : parent.logger;
  }

  @Override
  final Logger log() {
    return logger;
  }

  final void requireAccepting() {
    admission.requireOpen();
    if (!accepting) {
      throw new IllegalStateException("The group is closed, and takes no more members.");
    }
  }

  @Override
  final Role role() {
    return Role.GROUP;
  }

  @Override
  final boolean hasUserCode() {
    return results.hasCollector() || condition != null;
  }

  @Override
  public void run() {
    arrived = true;
    waiting.toList().forEach(session.ledger::removeOrphan);
    watchCondition();
    super.run();
  }

  final void watchCondition() {
    if (condition != null) {
      await(
          condition,
          (outcome, thrown) -> {
            if (refusal == null && thrown != null) {
              refusal = skip(thrown);
              conditionFailed = true;
            }
            declined = thrown == null && !Boolean.TRUE.equals(outcome);
          });
    }
  }

  final boolean hasArrived() {
    return arrived;
  }

  final void onClosed() {
    closed = true;
    session.scheduler.advance();
  }

  /** Whether all the members that it will ever have are in the scheduler's hands. */
  final boolean isClosed() {
    return closed;
  }

  @Override
  final void start() {
    deadline = System.nanoTime() + timeoutNanos;
    budgetTimer.start(this, limit -> session.scheduler.advance());
  }

  /** Its turn has come. With an obstacle, each of its members is skipped. */
  final void onEnter(@Nullable Throwable obstacle) {
    outerChain = chain;
    if (obstacle != null) {
      refusal = obstacle;
    }
    start();
  }

  /** The session has stopped with the group unfinished. */
  final void onStopped(Throwable reason) {
    if (refusal == null && (ownChain == null || ownChain.failure == null || independent)) {
      refusal = results.groupFailure(reason);
    }
  }

  final boolean isDependent() {
    return ownChain != null && !independent;
  }

  final @Nullable Chain chainIn(@Nullable Completion in) {
    if (independent) {
      return null;
    }
    return ownChain != null || in == null ? ownChain : in.chain;
  }

  /** Why none of its remaining members runs, whatever they are. */
  final @Nullable Throwable reasonToSkip() {
    if (refusal != null) {
      return origin(refusal);
    } else if (outerChain != null && outerChain.failure != null) {
      return outerChain.failure;
    }
    return declined ? new IllegalStateException("Its group's condition was not true.") : null;
  }

  /** Whether it has a budget of time. Its members then run one by one, each on what is left. */
  final boolean isTimed() {
    return timeoutNanos > 0 || (group != null && group.isTimed());
  }

  private long nanosLeft() {
    long own = timeoutNanos > 0 ? deadline - System.nanoTime() : Long.MAX_VALUE;
    return group == null ? own : Math.min(own, group.nanosLeft());
  }

  final boolean isOutOfTime() {
    return started && isTimed() && nanosLeft() <= 0;
  }

  final void limitTimeOf(Member<?, ?> member) {
    if (isTimed() && member.role() != Role.CLOSE) {
      long left = Math.max(1, nanosLeft());
      member.timeoutNanos = member.timeoutNanos == 0 ? left : Math.min(left, member.timeoutNanos);
    }
  }

  /** Whether it cannot finish until its condition is known. */
  final boolean isUndecided() {
    return awaitsStage() && reasonToSkip() == null && !isOutOfTime();
  }

  @Override
  final void conclude() {
    budgetTimer.cancel();
    if (conditionFailed && (outerChain == null || outerChain.failure == null)) {
      markFailedOnClient();
    }
    Throwable abort = session.scheduler.abortCause();
    Throwable failure = refusal == null && abort != null ? results.groupFailure(abort) : refusal;
    if (failure == null && outerChain != null && outerChain.failure != null) {
      failure = results.anySucceeded() ? null : skip(outerChain.failure);
    }
    if (failure == null && awaitsStage()) {
      failure = Failures.of(Failures.CANCELLED, "The group's condition did not come in time.");
    }
    if (failure == null && !declined && isDependent() && ownChain != null) {
      failure = ownChain.failure;
    }
    outerChain = null; // what fails from here on comes after the group
    if (failure != null || declined || results.isWaiting()) {
      revise(null, failure, failure == null && !declined);
    } else {
      results.finish();
    }
  }

  @Override
  final CompletableFuture<Boolean> tryCancel() {
    CompletableFuture<Boolean> any = CompletableFuture.completedFuture(false);
    for (Member<?, ?> member : waiting.toList()) {
      any = any.thenCombine(member.tryCancel(), Boolean::logicalOr);
    }
    for (Member<?, ?> member : session.scheduler.unfinishedMembersOf(this)) {
      any = any.thenCombine(member.tryCancel(), Boolean::logicalOr);
    }
    if (group != null && !isResolved() && (!started || awaitsStage())) {
      refusal = skip(Failures.of(Failures.CANCELLED, "Cancelled before it started."));
      markFailedOnClient();
      return CompletableFuture.completedFuture(true);
    }
    return any;
  }

  @Override
  public String toString() {
    return "operation group";
  }

  @Override
  final Stream<Member<?, ?>> withMembers() {
    return Stream.concat(Stream.of(this), waiting.toList().stream().flatMap(Member::withMembers));
  }
}
