package dev.penstock.internal.adba;

import dev.penstock.internal.adba.Member.Role;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.Transaction;
import dev.penstock.internal.sql.LocalSettings;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Which transaction a session's members run in as they take their turns, and how it may end. */
final class Completions {

  private final SessionCore session;
  private @Nullable Completion open;

  /**
   * Whether plain SQL began the open block, so that members outside any completion may run in it.
   */
  private boolean sqlBegan;

  Completions(SessionCore session) {
    this.session = session;
  }

  @Nullable Completion open() {
    return open;
  }

  /** The open transaction, or else the one that the member would be the first of. */
  @Nullable Completion of(Member<?, ?> member) {
    Completion own = member.submittedIn;
    return open != null || own == null || own.ended ? open : own;
  }

  /** Why the member must not run in this transaction, or outside one, if there is a reason. */
  static @Nullable Throwable reasonToSkip(Member<?, ?> member, @Nullable Completion in) {
    if (in != null && in.broken() != null && member.role() != Role.TRANSACTION_END) {
      return in.broken();
    }
    Completion own = member.submittedIn;
    boolean misplaced = own != null ? own != in : in != null && member.group().submittedIn != in;
    return misplaced && member.role() != Role.GROUP
        ? new IllegalStateException(
            "Its turn came on the wrong side of a transaction's end. Submit each group, and all of"
                + " its members, before the work that is to follow it.")
        : null;
  }

  void onStart(Member<?, ?> member, @Nullable Completion in) {
    open = in;
    member.transaction = in;
    if (in != null && feedsUserCode(member)) {
      in.userCodeRunning++;
    }
  }

  /** Whether an unfinished member could still force this transaction to roll back. */
  boolean endMustWait(@Nullable Completion in) {
    return in == null || in.onServer == null || in.userCodeRunning > 0 || sqlBegan;
  }

  void onFinish(Member<?, ?> member) {
    Completion in = member.transaction;
    if (in != null) {
      in.doomed |= member.failedOnClient();
      in.userCodeRunning -= feedsUserCode(member) ? 1 : 0;
    }
    Lease lease = session.scheduler.lease();
    Transaction begunBySql = in == null && lease != null && sqlBegan ? lease.transaction() : null;
    Throwable failure = member.failure();
    if (begunBySql != null && failure != null && member.failedOnClient()) {
      begunBySql.fail(null, failure);
    }
  }

  private static boolean feedsUserCode(Member<?, ?> member) {
    return member.hasUserCode() || (member.group != null && member.group.results.hasCollector());
  }

  /** Sends BEGIN, if a statement is to be the first of the open transaction. */
  void beginIfDue(Lease lease) {
    if (open != null && open.onServer == null) {
      open.onServer = begun(lease);
    }
  }

  /** The lease's transaction, which plain SQL may have begun, or else a new one. */
  private static Transaction begun(Lease lease) {
    Transaction transaction = lease.transaction();
    if (transaction == null) {
      transaction = new Transaction(lease);
      transaction.begin("BEGIN", LocalSettings.NONE, failure -> {});
    }
    return transaction;
  }

  /** SQL outside any completion has been answered, and may have begun or ended a block. */
  void followServer(Lease lease) {
    sqlBegan = lease.followServer() != null;
  }

  /** Closes the open completion, if any, and returns whether to commit. */
  boolean decide(boolean mayCommit) {
    boolean commit = mayCommit && (open == null || open.tryCommit());
    if (open != null) {
      open.ended = true;
    }
    open = null;
    sqlBegan = false;
    return commit;
  }

  /** Ends the block on the server, even an empty one. */
  Call end(Lease lease, boolean commit, int timeoutMillis, Consumer<Transaction.Outcome> then) {
    return begun(lease).end(commit, timeoutMillis, then);
  }
}
