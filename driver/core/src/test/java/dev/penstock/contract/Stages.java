package dev.penstock.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import jdk.incubator.sql2.PrimitiveOperation;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.SqlSkippedException;
import jdk.incubator.sql2.Submission;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Waiting for stages and judging how they ended. Every wait has a deadline. */
public final class Stages {
  private static final int PATIENCE_SECONDS = 60;

  private Stages() {}

  static <T> CompletableFuture<T> submit(PrimitiveOperation<T> operation) {
    return stage(operation.submit());
  }

  static <T> CompletableFuture<T> stage(Submission<T> submission) {
    return submission.getCompletionStage().toCompletableFuture();
  }

  /** Submits the operation and returns its result. */
  static <T> T await(PrimitiveOperation<T> operation) {
    return await(submit(operation));
  }

  public static <T> T await(CompletionStage<T> stage) {
    Throwable failure = settle(stage);
    if (failure != null) {
      throw new AssertionError("Expected success, but it failed with " + failure, failure);
    }
    return stage.toCompletableFuture().join();
  }

  /** Returns what the stage failed with, or null if it succeeded. */
  public static Throwable settle(CompletionStage<?> stage) {
    try {
      stage.toCompletableFuture().get(PATIENCE_SECONDS, SECONDS);
      return null;
    } catch (ExecutionException e) {
      return e.getCause();
    } catch (InterruptedException | TimeoutException e) {
      throw new AssertionError("The stage never completed", e);
    }
  }

  public static Throwable failure(CompletionStage<?> stage) {
    Throwable failure = settle(stage);
    if (failure == null) {
      throw new AssertionError("Expected a failure, but got " + await(stage));
    }
    return failure;
  }

  /** Asserts that the stage failed, and was not skipped, with one of these SQLSTATEs. */
  public static SqlException assertFails(CompletionStage<?> stage, String... sqlStates) {
    Throwable failure = failure(stage);
    assertThat(failure).isInstanceOf(SqlException.class).isNotInstanceOf(SqlSkippedException.class);
    var error = (SqlException) failure;
    assertThat(error.getSqlState()).as("SQLSTATE of %s", error).isIn((Object[]) sqlStates);
    return error;
  }

  static SqlSkippedException assertSkipped(CompletionStage<?> stage) {
    Throwable failure = failure(stage);
    assertThat(failure).isInstanceOf(SqlSkippedException.class);
    return (SqlSkippedException) failure;
  }

  public static void assertEachThrows(Class<? extends Throwable> type, ThrowingCallable... calls) {
    for (int i = 0; i < calls.length; i++) {
      assertThatThrownBy(calls[i], "call %d", i).isInstanceOf(type);
    }
  }

  /** Waits until the server cannot write to one of its clients, who does not read. */
  public static void awaitFullSocket(String url) {
    try (Database db = Penstock.connect(url)) {
      Query stuck = db.sql("select from pg_stat_activity where wait_event = 'ClientWrite'");
      eventually(() -> assertThat(await(stuck.count())).isPositive());
    }
  }

  /** Repeats an assertion until it holds, for effects that no stage announces. */
  public static void eventually(Runnable assertion) {
    long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
    while (true) {
      try {
        assertion.run();
        return;
      } catch (AssertionError notYet) {
        if (System.nanoTime() > deadline) {
          throw notYet;
        }
        LockSupport.parkNanos(2_000_000);
      }
    }
  }
}
