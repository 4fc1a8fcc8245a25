package dev.penstock.internal.adba;

import dev.penstock.internal.common.Durations;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Stage;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.logging.Logger;
import java.util.stream.Stream;
import jdk.incubator.sql2.SqlSkippedException;
import jdk.incubator.sql2.Submission;
import org.jspecify.annotations.Nullable;

/**
 * Anything that can be submitted. Its creator's thread configures it; from {@link #submit} on it
 * belongs to the session's mailbox. There the scheduler starts it in its turn.
 *
 * @param <T> its result
 * @param <S> the ADBA interface that its setters return
 */
abstract class Member<T extends @Nullable Object, S> extends Outcome<T> implements Runnable {
  /** What a member waits for before it starts, beyond the rules of its group. */
  enum Role {
    /** Room on the connection. */
    STATEMENT,
    /** Every earlier member. */
    BARRIER,
    /** Nothing. */
    CATCH,
    /** Nothing. Its members take their turns in its place. */
    GROUP,
    /** Room on the connection, and the user code in its transaction. */
    TRANSACTION_END,
    /** Every earlier member, and it is never skipped. */
    CLOSE
  }

  /** Null for the session itself. */
  final @Nullable Group<?, ?> group;

  /** The transaction that was open when it was submitted. */
  @Nullable Completion submittedIn;

  /** The transaction that it runs in. */
  @Nullable Completion transaction;

  @Nullable Chain chain;

  /** What it counts for in the backlog, or -1 while it is not counted. */
  int backlogBytes = -1;

  long timeoutNanos;
  boolean started;

  private int stagesAwaited;
  private boolean submitted;
  private @Nullable Credits credits;
  private @Nullable CompletableFuture<Boolean> cancelled;

  Member(SessionCore session, @Nullable Group<?, ?> group) {
    super(session);
    this.group = group;
  }

  Member(Group<?, ?> group) {
    this(group.session, group);
  }

  // Configuration and submission, on the caller's thread.

  public S onError(Consumer<Throwable> handler) {
    errorHandler = once("onError", errorHandler, handler);
    return self();
  }

  public S timeout(Duration limit) {
    requireUnsubmitted();
    if (timeoutNanos != 0) {
      throw new IllegalStateException("timeout was already called.");
    } else if (limit == null || limit.isNegative() || limit.isZero()) {
      throw new IllegalArgumentException("A timeout must be positive, but is " + limit + ".");
    }
    timeoutNanos = Durations.toNanos(limit);
    return self();
  }

  public Submission<T> submit() {
    group().admission.submit(this);
    return this;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public final CompletionStage<Boolean> cancel() {
    Stage<Boolean> answer = new Stage<>(session);
    session.mailbox.execute(
        () -> {
          tryCancel().thenAccept(done -> session.complete(() -> answer.complete(done)));
          session.scheduler.advance();
        });
    return answer;
  }

  @SuppressWarnings("unchecked") // each subclass implements its S
  final S self() {
    return (S) this;
  }

  /** Checks a setting that may be given once, before the submission. */
  final <V> V once(String setter, @Nullable Object current, @Nullable V given) {
    requireUnsubmitted();
    if (current != null) {
      throw new IllegalStateException(setter + " was already called.");
    } else if (given == null) {
      throw new IllegalArgumentException(setter + " does not take null.");
    }
    return given;
  }

  final void requireUnsubmitted() {
    if (submitted) {
      throw new IllegalStateException("The operation was already submitted. Create a new one.");
    }
  }

  final boolean isSubmitted() {
    return submitted;
  }

  final void markSubmitted(@Nullable Credits spent) {
    submitted = true;
    credits = spent;
  }

  final Group<?, ?> group() {
    return Objects.requireNonNull(group);
  }

  @Override
  Logger log() {
    return group().log();
  }

  /** The last word before a submission is accepted, under the admission lock. It may throw. */
  void seal() {
    group().requireAccepting();
  }

  boolean spendsCredit() {
    return true;
  }

  /** The bytes that it adds to the backlog, or -1 if the queue must never refuse it. */
  long queuedSize() {
    return -1;
  }

  // Scheduling, in the mailbox.

  abstract Role role();

  /** Does its work, which must lead to {@link #succeed} or {@link #fail}. */
  abstract void start();

  /** Takes its turn without doing its work. */
  void refuse(Throwable reason) {
    if (reason instanceof SqlSkippedException) {
      fail(reason);
    } else {
      failOnClient(reason);
    }
  }

  /** Whether user code runs before its outcome is known. */
  boolean hasUserCode() {
    return false;
  }

  /** Whether its SQL could commit or roll back the transaction that it runs in. */
  boolean mayEndTransaction() {
    return false;
  }

  /** Why it cannot run as it was configured, if so. */
  @Nullable Throwable defect() {
    return null;
  }

  /** Itself and, for a group, the members that have yet to start. */
  Stream<Member<?, ?>> withMembers() {
    return Stream.of(this);
  }

  /** Its arrival in the mailbox. */
  @Override
  public void run() {
    session.scheduler.enqueue(this);
  }

  /** Holds it back until the stage completes, and then hands over the outcome. */
  final <V extends @Nullable Object> void await(
      CompletionStage<V> awaited, BiConsumer<? super V, @Nullable Throwable> then) {
    stagesAwaited++;
    observe(
        awaited,
        (result, thrown) -> {
          stagesAwaited--;
          then.accept(result, thrown);
          if (group != null) {
            group.waiting.recall(this);
          }
        });
  }

  /** Brings the outcome of a user's stage into the mailbox. */
  @SuppressWarnings("FutureReturnValueIgnored")
  final <V extends @Nullable Object> void observe(
      CompletionStage<V> observed, BiConsumer<? super V, @Nullable Throwable> then) {
    observed.whenComplete(
        (result, thrown) ->
            session.mailbox.execute(
                () -> {
                  then.accept(result, Stage.unwrap(thrown));
                  session.scheduler.advance();
                }));
  }

  final boolean awaitsStage() {
    return stagesAwaited > 0;
  }

  final void leaveBacklog() {
    if (backlogBytes >= 0) {
      group().admission.backlog.remove(backlogBytes);
      backlogBytes = -1;
    }
  }

  CompletableFuture<Boolean> tryCancel() {
    if (isDecided() || role() == Role.CLOSE || role() == Role.CATCH) {
      return CompletableFuture.completedFuture(false);
    } else if (!started) {
      leaveBacklog();
      group().waiting.recall(this);
      withdraw(skip(Failures.of(Failures.CANCELLED, "Cancelled before it was sent.")));
      announce();
      return CompletableFuture.completedFuture(true);
    } else if (cancelled == null && interrupt()) {
      cancelled = new CompletableFuture<>();
    }
    return cancelled != null ? cancelled : CompletableFuture.completedFuture(false);
  }

  /** Tries to stop it once started. False if it runs on. */
  boolean interrupt() {
    return false;
  }

  @Override
  void announce() {
    if (credits != null) {
      credits.grant(1);
    }
    super.announce();
    if (cancelled != null) {
      cancelled.complete(Failures.hasState(failure(), Failures.CANCELLED));
    }
  }
}
