package jdk.incubator.sql2;

import java.time.Duration;
import java.util.EventListener;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe conversation with the database: the outermost group of operations.
 *
 * <p>Operations are sent without waiting for earlier answers, and complete in the order submitted.
 * Outside a transaction each commits by itself, and one's failure skips no other. Callbacks run on
 * the driver's network thread unless {@link AdbaSessionProperty#EXECUTOR} is set, so they must not
 * block. After {@link #close} or {@link #abort}, adding work throws {@link IllegalStateException}.
 */
public interface Session extends AutoCloseable, OperationGroup<@Nullable Object, @Nullable Object> {
  /**
   * Creates the operation that connects. Work submitted earlier waits for it. If it fails, the
   * session is closed and that work is skipped.
   *
   * @throws IllegalStateException if the session is not {@link Lifecycle#NEW}, or is attaching
   */
  Operation<@Nullable Void> attachOperation();

  /** Submits this session and its {@link #attachOperation}. */
  default Session attach() {
    return attachWith(attachOperation());
  }

  /** Like {@link #attach()}, with a handler that hears why connecting failed. */
  default Session attach(Consumer<Throwable> onError) {
    return attachWith(attachOperation().onError(onError));
  }

  private Session attachWith(Operation<@Nullable Void> attach) {
    submit();
    attach.submit();
    return this;
  }

  /**
   * Creates an operation that fails unless this session is usable.
   *
   * @throws IllegalArgumentException if the depth is null
   */
  Operation<@Nullable Void> validationOperation(Validation depth);

  /**
   * Submits a {@link #validationOperation}.
   *
   * @param minTime its timeout, or zero for none
   * @param onError hears of a failure, unless null
   */
  default Session validate(
      Validation depth, Duration minTime, @Nullable Consumer<Throwable> onError) {
    Operation<@Nullable Void> validation = validationOperation(depth);
    if (!Duration.ZERO.equals(minTime)) {
      validation = validation.timeout(minTime);
    }
    if (onError != null) {
      validation = validation.onError(onError);
    }
    validation.submit();
    return this;
  }

  /**
   * Creates the operation that closes this session once earlier work has finished. It is never
   * skipped. An open transaction is rolled back, unless {@link AdbaSessionProperty#COMMIT_ON_CLOSE}
   * is set.
   */
  Operation<@Nullable Void> closeOperation();

  /** Submits a {@link #closeOperation}, without waiting for it. Closing again is harmless. */
  @Override
  default void close() {
    closeOperation().submit();
  }

  /** Creates a group, which becomes one member of this session where it is submitted. */
  <S extends @Nullable Object, T extends @Nullable Object> OperationGroup<S, T> operationGroup();

  /**
   * Opens a transaction at this point of the queue, or joins the open one. All that any thread
   * submits from here to the next end operation is in it, so use a session that is not shared.
   */
  TransactionCompletion transactionCompletion();

  /** Ends the current transaction by rolling it back, even after a failure. */
  default CompletionStage<TransactionOutcome> rollback() {
    TransactionCompletion completion = transactionCompletion();
    completion.setRollbackOnly();
    return commitMaybeRollback(completion);
  }

  /** Tells a listener of each later change of state, once and in order. A repeat does nothing. */
  Session registerLifecycleListener(SessionLifecycleListener listener);

  /** Stops telling a listener, if it was registered. */
  Session deregisterLifecycleListener(SessionLifecycleListener listener);

  /** Returns the current state. */
  Lifecycle getSessionLifecycle();

  /** Stops the running statement, drops the connection and fails every unfinished operation. */
  Session abort();

  /** Returns an unmodifiable map of the set values and effective defaults, less sensitive ones. */
  Map<SessionProperty, Object> getProperties();

  /** Returns a builder of a sharding key. */
  ShardingKey.Builder shardingKeyBuilder();

  /**
   * Turns on back-pressure. Each number passed to {@code request} is that many credits. Each later
   * submission spends one, or throws {@link IllegalStateException} if none is left; catching,
   * ending a transaction and closing are free.
   *
   * @throws IllegalStateException if a hook was set before
   */
  Session requestHook(LongConsumer request);

  /** Builds one session. Any call after {@link #build} throws {@link IllegalStateException}. */
  interface Builder {
    /**
     * Sets a property for this session.
     *
     * @throws IllegalArgumentException if the property is null, repeated or fixed by the data
     *     source, or rejects the value
     */
    Builder property(SessionProperty property, @Nullable Object value);

    /** Returns a {@link Lifecycle#NEW} session. Nothing connects until it is attached. */
    Session build();
  }

  /** Hears of a session's changes of state. */
  interface SessionLifecycleListener extends EventListener {
    /** Called once for each change. An exception thrown here is logged. */
    void lifecycleEvent(Session session, Lifecycle previous, Lifecycle current);
  }

  /** How far a validation looks. The first three check local state; the rest make a round trip. */
  enum Validation {
    NONE,
    LOCAL,
    SOCKET,
    NETWORK,
    SERVER,
    COMPLETE
  }

  /** The states of a session, and the moves between them. */
  enum Lifecycle {
    /** Built, and not yet connected. Submitted work waits. */
    NEW,
    /** Connected. */
    ATTACHED,
    /** Finishing submitted work, and taking no more. */
    CLOSING,
    /** Failing submitted work, and taking no more. */
    ABORTING,
    /** Finished for good. */
    CLOSED;

    /** Tells whether a session in this state has stopped taking work. */
    public boolean isClosed() {
      return this != NEW && this != ATTACHED;
    }

    /** Tells whether a session in this state runs its work. */
    public boolean isWorking() {
      return this == ATTACHED || this == CLOSING;
    }

    /** Returns the state after connecting. */
    public Lifecycle attach() {
      return this == NEW ? ATTACHED : this;
    }

    /** Returns the state after a request to close. */
    public Lifecycle close() {
      return isClosed() ? this : CLOSING;
    }

    /** Returns the state after a request to abort. */
    public Lifecycle abort() {
      return this == CLOSED ? this : ABORTING;
    }

    /** Returns the state after the connection is gone. */
    public Lifecycle closed() {
      return CLOSED;
    }
  }
}
