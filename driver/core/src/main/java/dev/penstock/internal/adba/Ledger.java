package dev.penstock.internal.adba;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The outcomes that a session still owes. It publishes them in the order of starting. */
final class Ledger {
  private final ArrayDeque<Member<?, ?>> started = new ArrayDeque<>();

  /** Out of the order, and waiting for an outcome that the application decides. */
  private final Set<Member<?, ?>> late = new LinkedHashSet<>();

  /** Submitted, though their group or parent operation is not, so they may never get a turn. */
  private final Set<Member<?, ?>> orphans = new LinkedHashSet<>();

  private final Completions transactions;
  private boolean publishing;

  Ledger(Completions transactions) {
    this.transactions = transactions;
  }

  void add(Member<?, ?> member) {
    started.add(member);
  }

  /** Whether every member that has started is finished. */
  boolean isEmpty() {
    return started.isEmpty();
  }

  @Nullable Member<?, ?> last() {
    return started.peekLast();
  }

  Stream<Member<?, ?>> unfinished() {
    return started.stream();
  }

  /** Publishes the oldest members, as far as their outcomes are known. */
  void publishResolved() {
    if (publishing) {
      return;
    }
    publishing = true;
    try {
      while (!started.isEmpty() && started.peek().isResolved()) {
        finish(started.remove());
      }
    } finally {
      publishing = false;
    }
  }

  private void finish(Member<?, ?> member) {
    member.conclude();
    Throwable failure = member.failure();
    if (failure != null && member.chain != null && member.chain.failure == null) {
      member.chain.failure = Outcome.origin(failure);
    }
    transactions.onFinish(member);
    release(member);
    if (member.group != null) {
      member.group.results.add(member);
    }
  }

  void failUnfinished(Throwable cause) {
    while (!started.isEmpty()) {
      started.peek().fail(cause);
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

  void onSettledLate(Outcome<?> outcome) {
    if (outcome instanceof Member<?, ?> member && late.remove(member)) {
      member.publish();
      // The child of an operation takes no turn, and is no member of the group.
      if (member.group != null && member.started) {
        member.group.results.onSettledLate(member);
      }
    }
  }

  void failLate(Throwable cause) {
    List.copyOf(late).forEach(member -> member.settleLate(null, cause));
  }

  void addOrphan(Member<?, ?> member) {
    orphans.add(member);
  }

  void removeOrphan(Member<?, ?> member) {
    orphans.remove(member);
  }

  void refuseOrphans(Throwable reason) {
    for (Member<?, ?> member : orphans) {
      member.leaveBacklog();
      member.refuse(reason);
      member.publish();
    }
    orphans.clear();
  }
}
