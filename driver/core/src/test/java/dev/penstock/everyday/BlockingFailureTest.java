package dev.penstock.everyday;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class BlockingFailureTest extends Fixture {
  private static final String SQL = "select 10 / $1 as share";

  @Test
  void everyBlockingCallShowsItsCallerAndTheSql() {
    List<ThrowingCallable> calls =
        List.of(
            () -> db.sql(SQL, 0).count().join(),
            () -> db.sql(SQL, 0).count().thenApply(count -> count).join(),
            () -> db.sql(SQL, 0).count().get(),
            () -> db.sql(SQL, 0).stream(Integer.class).toList(),
            () -> db.transactionBlocking(tx -> tx.sql(SQL, 0).count()),
            () -> db.transactionBlocking(tx -> tx.sql(SQL, 0).count().join()),
            () -> db.sessionBlocking(session -> session.sql(SQL, 0).count().join()));

    for (ThrowingCallable call : calls) {
      Throwable failure = catchThrowable(call);
      assertThat(failure).hasMessageContaining("division by zero");
      assertThat(failure.getMessage()).containsOnlyOnce(SQL);
      assertThat(failure.getStackTrace())
          .anyMatch(frame -> frame.getClassName().equals(getClass().getName()));
    }
  }

  @Test
  void aPasswordInTheSqlIsNotShown() {
    Throwable failure =
        catchThrowable(() -> db.sql("alter role nobody PASSWORD 'sesame'").count().join());

    assertThat(failure).hasMessageContaining("alter role nobody PASSWORD …");
    assertThat(failure).hasMessageNotContaining("sesame");
  }
}
