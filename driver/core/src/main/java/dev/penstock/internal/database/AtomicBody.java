package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Stage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the body of atomically() from making one statement wait for another's result. COMMIT leaves
 * when the body returns, so such a statement would come too late, and half of the work would
 * commit.
 */
final class AtomicBody implements Stage.Owner {
  private static final String CURE = " Use transaction() where a statement needs another's result.";

  private final Engine engine;

  /** The thread that runs the body, until that returns. */
  private volatile @Nullable Thread runner = Thread.currentThread();

  /** The first mistake, which counts even if the body caught it. */
  private volatile @Nullable RuntimeException mistake;

  AtomicBody(Engine engine) {
    this.engine = engine;
  }

  /** The body has returned. Returns why its work must not commit, if there is a reason. */
  @Nullable RuntimeException onReturn() {
    runner = null;
    return mistake;
  }

  @Nullable RuntimeException mistake() {
    return mistake;
  }

  @Override
  public boolean needsThisThread() {
    return engine.needsThisThread();
  }

  @Override
  public void requireBlockable() {
    if (runner == Thread.currentThread()) {
      throw note(
          new IllegalStateException(
              "The body of atomically() cannot wait: nothing is sent until it returns." + CURE));
    }
    engine.requireBlockable();
  }

  @Override
  public void requireComposable() {
    if (runner != null) {
      throw note(
          new IllegalStateException(
              "thenCompose cannot be used in the body of atomically(), whose COMMIT leaves when it returns."
                  + CURE));
    }
  }

  /** For a statement that was started after the body had returned. */
  PenstockException tooLate() {
    return note(
        Failures.of(
            Failures.WRONG_TRANSACTION,
            "A statement was started after the body of atomically() had returned, and was not sent."
                + CURE));
  }

  private <E extends RuntimeException> E note(E failure) {
    mistake = mistake == null ? failure : mistake;
    return failure;
  }

  /** What a failure that came after the commit is reported as. */
  static PenstockException afterCommit(Throwable late) {
    String state =
        late instanceof PenstockException reported
            ? String.valueOf(reported.getSqlState())
            : Failures.WRONG_TRANSACTION;
    String sql = late instanceof PenstockException reported ? reported.getSqlString() : null;
    String what =
        late instanceof PenstockException
            ? late.getMessage()
            : "It threw " + late.getClass().getName() + ".";
    return Failures.uncertain(
        state, "The transaction committed, but then its body failed. " + what, sql, late);
  }
}
