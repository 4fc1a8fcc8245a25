package dev.penstock.r2dbc;

import dev.penstock.internal.engine.Mailbox;
import dev.penstock.internal.engine.RowStream;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;

/**
 * Publishes the outcome of work that starts at a subscriber's first request. Null is no item.
 * Cancelling cancels the work's future.
 *
 * @param discard takes a value that came too late for its subscriber
 */
record Once<T>(
    Supplier<? extends CompletableFuture<? extends @Nullable T>> work, Consumer<T> discard)
    implements Publisher<T> {

  Once(Supplier<? extends CompletableFuture<? extends @Nullable T>> work) {
    this(work, unneeded -> {});
  }

  static <T> Publisher<T> of(@Nullable T value) {
    return new Once<T>(() -> CompletableFuture.completedFuture(value));
  }

  static <T> Publisher<T> failing(Throwable failure) {
    return subscriber -> {
      RowStream<T> out = Signals.to(subscriber, Mailbox.CALLER, () -> {});
      Signals.open(out);
      out.end(failure);
    };
  }

  /** Work with no result, which goes on even if its subscriber leaves. */
  static Publisher<Void> completing(Supplier<CompletableFuture<?>> work) {
    return new Once<Void>(() -> work.get().thenAccept(any -> {}));
  }

  @Override
  public void subscribe(Subscriber<? super T> subscriber) {
    Run run = new Run(subscriber);
    Signals.open(run.out);
    run.out.wake();
  }

  private final class Run {
    private final RowStream<T> out;
    private final Mailbox mailbox = new Mailbox(Mailbox.CALLER);
    private @Nullable CompletableFuture<? extends @Nullable T> started;

    Run(Subscriber<? super T> subscriber) {
      out = Signals.to(subscriber, mailbox, this::onWake);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback does not throw
    private void onWake() {
      if (!out.isOpen()) {
        if (started != null) {
          started.cancel(false);
        }
      } else if (started == null && out.hasDemand()) {
        started = work.get();
        started.whenComplete((value, failure) -> mailbox.execute(() -> finish(value, failure)));
      }
    }

    private void finish(@Nullable T value, @Nullable Throwable failure) {
      if (value != null && !Signals.emit(out, value)) {
        discard.accept(value);
      }
      out.end(failure == null ? null : Errors.translated(failure));
    }
  }
}
