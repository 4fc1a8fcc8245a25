package dev.penstock.internal.engine;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Durations;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.NetworkThread;
import dev.penstock.internal.protocol.Request.Scope;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Finds a network thread that user code has blocked while calls need it. That code may be waiting
 * for one of those very calls, so they are failed, with the frame that blocks.
 */
final class BlockedThreadCheck {
  private static final long STALLED = TimeUnit.MILLISECONDS.toNanos(100);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** A wait with a limit may end by itself, so it is given longer. */
  private static final Duration TIMED_PATIENCE = Duration.ofSeconds(10);

  private BlockedThreadCheck() {}

  /** On the health monitor's thread. It reads the lease's state only while its owner is parked. */
  static void run(Lease lease, Connection connection, long now) {

    Reset reset = lease.reset;
    NetworkThread thread = connection.thread();
    long busy = thread.busyFor(now);
    if (busy > STALLED) {
      lease.listener.onThreadStalled();
    } else if (reset != null) {
      reset.checkPatience(now);
    }
    if (!isBlocked(thread.runner().getState(), busy)) {
      return;
    }
    List<Lease.Turn> turns = waitingTurns(lease);
    List<Lease.Turn> steps =
        turns.stream().filter(turn -> turn.onBlocked != null && !turn.isSkipped).toList();
    List<Call> unsent = unsentCalls(lease, turns);
    List<Call> sent =
        connection.inFlight().requests().stream()
            .filter(each -> each instanceof CallRequest && each.scope() != Scope.SHARED)
            .map(each -> ((CallRequest) each).call)
            .toList();
    StackTraceElement[] stack = thread.runner().getStackTrace();
    // A lone call whose own subscriber is slow holds up nobody else.
    boolean isOwnRow =
        sent.size() == 1 && Stream.of(stack).anyMatch(BlockedThreadCheck::deliversRow);
    if (thread.busyFor(now) == busy
        && (!unsent.isEmpty()
            || !steps.isEmpty()
            || lease.listener.hasWork()
            || (!sent.isEmpty() && !isOwnRow))) {
      PenstockException failure = failure(thread.runner(), stack);
      lease.abort(failure);
      steps.forEach(turn -> turn.isSkipped = true);
      lease.engine.clock.execute(
          () -> {
            lease.listener.unblock(failure);
            steps.forEach(turn -> Objects.requireNonNull(turn.onBlocked).accept(failure));
            unsent.forEach(call -> call.unblock(Failures.asCertain(failure, call.sql.text())));
            sent.forEach(call -> call.unblock(Failures.asUncertain(failure, call.sql.text())));
          });
    }
  }

  private static boolean isBlocked(Thread.State state, long nanos) {
    return (state == Thread.State.WAITING && nanos >= PATIENCE.toNanos())
        || (state == Thread.State.TIMED_WAITING && nanos >= TIMED_PATIENCE.toNanos());
  }

  private static List<Lease.Turn> waitingTurns(Lease lease) {
    return Stream.concat(List.copyOf(lease.turns).stream(), lease.mailbox.pending())
        .flatMap(task -> task instanceof Lease.Turn turn ? Stream.of(turn) : Stream.empty())
        .toList();
  }

  private static List<Call> unsentCalls(Lease lease, List<Lease.Turn> turns) {
    return Stream.concat(
            List.copyOf(lease.due).stream().map(request -> request.call),
            turns.stream().flatMap(turn -> Stream.ofNullable(turn.call)))
        .filter(call -> !call.isDone())
        .toList();
  }

  private static boolean deliversRow(StackTraceElement frame) {
    return frame.getClassName().equals(CallRequest.class.getName())
        && Set.of("onRow", "onCopyData").contains(frame.getMethodName());
  }

  private static PenstockException failure(Thread thread, StackTraceElement[] stack) {
    String frame = NetworkThread.blockingFrame(stack);
    Throwable where = new Throwable("The stack of " + thread.getName());
    where.setStackTrace(stack);
    String message =
        "Your code has blocked the network thread that this statement needs for over %s, at %s. Chain with thenCompose, or wait on another thread.";
    return Failures.of(
        Failures.CONNECTION_BUSY,
        message.formatted(Durations.describe(PATIENCE), frame),
        null,
        where);
  }
}
