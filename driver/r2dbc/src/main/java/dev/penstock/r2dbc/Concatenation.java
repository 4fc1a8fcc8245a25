package dev.penstock.r2dbc;

import dev.penstock.internal.engine.Mailbox;
import dev.penstock.internal.engine.RowStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/**
 * Publishes the items of several publishers, one publisher after another and one item at a time.
 */
final class Concatenation<T> {
  private final Mailbox mailbox = new Mailbox(Mailbox.CALLER);
  private final RowStream<T> out;
  private final Source<Publisher<? extends T>> parts = new Source<>(this::onPart);
  private @Nullable Source<T> part;

  Concatenation(Subscriber<? super T> subscriber) {
    out = Signals.to(subscriber, mailbox, this::advance);
  }

  void start(Publisher<Publisher<? extends T>> publishers) {
    Signals.open(out);
    publishers.subscribe(parts);
  }

  private void onPart(Publisher<? extends T> publisher) {
    part = new Source<>(item -> Signals.emit(out, item));
    publisher.subscribe(part);
  }

  private void advance() {
    if (!out.isOpen()) {
      parts.cancel();
      if (part != null) {
        part.cancel();
      }
    } else if (part != null && !part.completed) {
      if (out.hasDemand()) {
        part.requestOne();
      }
    } else if (part != null && part.failure != null) {
      out.end(part.failure);
    } else if (parts.completed) {
      out.end(parts.failure);
    } else {
      parts.requestOne();
    }
  }

  /** Moves a publisher's signals into the mailbox. */
  private final class Source<S> implements Subscriber<S> {
    private final Consumer<S> onItem;
    private @Nullable Subscription subscription;
    private boolean requested;
    private boolean completed;
    private @Nullable Throwable failure;

    Source(Consumer<S> onItem) {
      this.onItem = onItem;
    }

    void requestOne() {
      if (subscription != null && !requested) {
        requested = true;
        subscription.request(1);
      }
    }

    void cancel() {
      if (subscription != null && !completed) {
        completed = true;
        subscription.cancel();
      }
    }

    private void signal(Runnable change) {
      mailbox.execute(
          () -> {
            try {
              change.run();
            } catch (RuntimeException | Error thrown) {
              out.end(thrown);
            }
            advance();
          });
    }

    @Override
    public void onSubscribe(Subscription given) {
      signal(() -> subscription = given);
    }

    @Override
    public void onNext(S item) {
      signal(
          () -> {
            requested = false;
            onItem.accept(item);
          });
    }

    @Override
    public void onError(Throwable cause) {
      signal(
          () -> {
            completed = true;
            failure = cause;
          });
    }

    @Override
    public void onComplete() {
      signal(() -> completed = true);
    }
  }
}
