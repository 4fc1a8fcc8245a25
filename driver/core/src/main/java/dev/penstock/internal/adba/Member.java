package dev.penstock.internal.adba;

import dev.penstock.internal.net.Durations;
import dev.penstock.internal.protocol.Failures;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.SqlSkippedException;
import jdk.incubator.sql2.Submission;
import org.jspecify.annotations.Nullable;

/**
 * Anything that can be submitted. Its creator's thread configures it; from {@link #submit} on it
 * belongs to the session's mailbox. There it is <em>started</em> in its turn, <em>resolved</em>
 * when its outcome is known, and <em>published</em> once all before it have been.
 *
 * @param <T> its result
 * @param <S> the ADBA interface that its setters return
 */
abstract class Member<T extends @Nullable Object, S> implements Submission<T>, Runnable {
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

  final SessionCore session;

  /** Null for the session itself. */
  final @Nullable Group<?, ?> group;

  /** The transaction that was open when it was submitted. */
  @Nullable Transaction submittedIn;

  /** The transaction that it runs in. */
  @Nullable Transaction transaction;

  @Nullable Chain chain;
  @Nullable Backlog backlog;
  long backlogSize;
  long timeoutNanos;
  boolean started;

  private final Stage<T> stage;
  private @Nullable Consumer<Throwable> errorHandler;
  private @Nullable Credits credits;
  private @Nullable CompletableFuture<Boolean> cancelled;
  private @Nullable T value;
  private @Nullable Throwable failure;
  private int stagesAwaited;
  private boolean submitted;
  private boolean resolved;
  private boolean late;
  private boolean published;
  private boolean failedOnClient;

  Member(SessionCore session, @Nullable Group<?, ?> group) {
    this.session = session;
    this.group = group;
    this.stage = new Stage<>(session);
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
  public final CompletionStage<T> getCompletionStage() {
    return stage;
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
    failedOnClient |= !(reason instanceof SqlSkippedException);
    fail(reason);
  }

  /** Whether user code runs before its outcome is known. */
  boolean hasUserCode() {
    return false;
  }

  /** Why it cannot run as it was configured, if so. */
  @Nullable Throwable defect() {
    return null;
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
                  then.accept(result, unwrap(thrown));
                  session.scheduler.advance();
                }));
  }

  final boolean awaitsStage() {
    return stagesAwaited > 0;
  }

  final void leaveBacklog() {
    if (backlog != null) {
      backlog.remove(backlogSize);
      backlog = null;
    }
  }

  /** Fails it ahead of its turn, which it still takes. The caller must {@link #announce} it. */
  final void withdraw(Throwable reason) {
    leaveBacklog();
    failure = reason;
    failedOnClient = true;
    resolved = true;
    published = true;
  }

  /** Makes a withdrawn member keep its place until it is resolved again. Its outcome stands. */
  final void holdPlace() {
    resolved = false;
  }

  CompletableFuture<Boolean> tryCancel() {
    if (resolved || published || role() == Role.CLOSE || role() == Role.CATCH) {
      return CompletableFuture.completedFuture(false);
    } else if (!started) {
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

  // The outcome, in the mailbox. The first one stands.

  final void succeed(@Nullable T result) {
    resolve(result, null);
  }

  final void fail(Throwable cause) {
    resolve(null, cause);
  }

  /** Fails it in a way that the server cannot see, so that its transaction must not commit. */
  final void failOnClient(Throwable cause) {
    failedOnClient |= !resolved;
    fail(cause);
  }

  /** Gives up its place in the order. Its outcome follows through {@link #settleLate}. */
  final void detach() {
    late = !resolved;
    resolve(null, null);
  }

  private void resolve(@Nullable T result, @Nullable Throwable cause) {
    if (!resolved && !published) {
      value = result;
      failure = cause;
    }
    resolved = true;
    session.scheduler.retire();
  }

  /** Called when all before it have been published. It may {@link #revise} the outcome. */
  void conclude() {}

  final void revise(@Nullable T result, @Nullable Throwable cause, boolean isLate) {
    if (!published) {
      resolved = true;
      value = result;
      failure = cause;
      late = isLate;
    }
  }

  final void settleLate(@Nullable T result, @Nullable Throwable cause) {
    if (late) {
      revise(result, cause, false);
      session.scheduler.onSettledLate(this);
    }
  }

  final void publish() {
    if (!published) {
      published = true;
      announce();
    }
  }

  /** Tells the application. */
  void announce() {
    if (credits != null) {
      credits.grant(1);
    }
    if (session.completesInPlace()) {
      completeStage();
    } else {
      session.complete(this::completeStage);
    }
    if (cancelled != null) {
      cancelled.complete(Failures.hasState(failure, Failures.CANCELLED));
    }
  }

  private void completeStage() {
    Throwable cause = failure;
    Consumer<Throwable> handler = errorHandler;
    if (cause == null) {
      stage.complete(value);
      return;
    } else if (handler != null) {
      Log.guard(log(), "An onError handler", () -> handler.accept(cause));
    }
    stage.completeExceptionally(cause);
  }

  final boolean isResolved() {
    return resolved;
  }

  final boolean isLate() {
    return late;
  }

  final boolean failedOnClient() {
    return failedOnClient;
  }

  final void markFailedOnClient() {
    failedOnClient = true;
  }

  final @Nullable T value() {
    return value;
  }

  final @Nullable Throwable failure() {
    return failure;
  }

  /** Logs what user code threw, and returns it. */
  final Throwable thrownByUser(Throwable thrown) {
    log().log(Level.WARNING, "User code in an operation threw", thrown);
    return thrown;
  }

  static SqlSkippedException skip(Throwable cause) {
    return cause instanceof SqlException sql
        ? new SqlSkippedException(sql)
        : new SqlSkippedException(cause);
  }

  /** The failure behind a skip. */
  static Throwable origin(Throwable failure) {
    return failure instanceof SqlSkippedException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }

  static @Nullable Throwable unwrap(@Nullable Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }
}
