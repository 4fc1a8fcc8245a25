package dev.penstock.spring;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.transaction.IllegalTransactionStateException;

/**
 * The calls that are open in a reactive transaction: its own, and a NESTED one for each savepoint.
 * Savepoints are a stack, so work beside a nested call would share its fate. That dooms the whole.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callback does not throw
final class Nesting {
  /** Spring gives the body of each call a Reactor context of its own, known by its identity. */
  private record Call(Object handle, Object context) {}

  private final Deque<Call> calls = new ArrayDeque<>();
  private CompletableFuture<?> lastStep = CompletableFuture.completedFuture(true);
  private boolean overlapped;

  /** Runs a step after those before it. Nobody else waits for the rollback of a cancelled call. */
  CompletableFuture<?> inTurn(Supplier<CompletableFuture<?>> step) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    CompletableFuture<?> before;
    synchronized (this) {
      before = lastStep;
      lastStep = done;
    }
    // Steps that have queued up each get a fresh stack, since there can be thousands.
    CompletableFuture<?> ended =
        before.isDone()
            ? before.thenCompose(ready -> step.get())
            : before.thenComposeAsync(ready -> step.get());
    return ended.whenComplete((value, failure) -> done.complete(true));
  }

  synchronized boolean isSettled() {
    return lastStep.isDone();
  }

  synchronized void enter(Object handle, Object context) {
    requireNoOverlap();
    calls.add(new Call(handle, context));
  }

  /** Returns false if the transaction is doomed, as it is if a later call is still open. */
  synchronized boolean leave(Object handle) {
    Call last = calls.peekLast();
    if (calls.removeIf(call -> call.handle == handle)) {
      overlapped |= last != null && last.handle != handle;
    }
    return !overlapped;
  }

  /** Throws for a statement whose context shows it to be outside the innermost call. */
  synchronized void admit(Object context) {
    Call last = calls.peekLast();
    if (last != null && last.context != context) {
      overlapped |= calls.stream().anyMatch(call -> call.context == context);
    }
    requireNoOverlap();
  }

  private void requireNoOverlap() {
    if (overlapped) {
      throw overlap();
    }
  }

  static IllegalTransactionStateException overlap() {
    return new IllegalTransactionStateException(
        "A NESTED call overlapped other work of its transaction, which is therefore rolled back."
            + " Run them one after another, as with concatMap in place of flatMap.");
  }
}
