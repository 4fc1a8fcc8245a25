package dev.penstock.internal.adba;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a member's timeout where no server can. */
final class ClientTimer {
  private @Nullable Future<?> pending;

  /** If the member has a timeout, hands it to the task in the mailbox once it has passed. */
  void start(Member<?, ?> member, Consumer<Duration> onExpiry) {
    if (member.timeoutNanos > 0) {
      Duration limit = Duration.ofNanos(member.timeoutNanos);
      pending = member.session.after(limit, () -> onExpiry.accept(limit));
    }
  }

  void cancel() {
    if (pending != null) {
      pending.cancel(false);
    }
  }
}
