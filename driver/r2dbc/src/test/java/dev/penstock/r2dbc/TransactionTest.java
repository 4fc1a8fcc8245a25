package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.r2dbc.spi.IsolationLevel;
import io.r2dbc.spi.Option;
import io.r2dbc.spi.R2dbcRollbackException;
import io.r2dbc.spi.TransactionDefinition;
import io.r2dbc.spi.ValidationDepth;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class TransactionTest extends Fixture {
  private Flux<Long> insert(int n) {
    return counts(sql("insert into item (n) values ($1)").bind(0, n));
  }

  private static TransactionDefinition definition(Map<Option<?>, Object> attributes) {
    return new TransactionDefinition() {
      @Override
      public <T> T getAttribute(Option<T> option) {
        return option.cast(attributes.get(option));
      }
    };
  }

  @Test
  void callsRunInTheOrderOfSubscriptionWithoutWaiting() {
    all(
        Flux.merge(
            connection.beginTransaction(),
            insert(1),
            connection.createSavepoint("a \"b"),
            insert(2),
            connection.rollbackTransactionToSavepoint("a \"b"),
            connection.commitTransaction(),
            connection.beginTransaction(),
            insert(3),
            connection.rollbackTransaction(),
            insert(4)));

    assertThat(committed()).containsExactly(1, 4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitThatRollsBackIsAnError(boolean asSql) {
    await(connection.beginTransaction());
    all(insert(1));
    assertFails(sql("select 1 / 0").execute(), "22012");

    assertThat(
            assertFails(asSql ? sql("commit").execute() : connection.commitTransaction(), "25P02"))
        .isInstanceOf(R2dbcRollbackException.class)
        .hasMessageContaining("division by zero");
    assertThat(connection.isAutoCommit()).isTrue();
    assertThat(committed()).isEmpty();
  }

  @Test
  void aDeferredConstraintFailsTheCommit() {
    all(Flux.concat(connection.beginTransaction(), insert(1), insert(1)));

    assertFails(connection.commitTransaction(), "23505");
    assertThat(connection.isAutoCommit()).isTrue();
  }

  @Test
  void aSavepointUndoesAFailure() {
    all(Flux.concat(connection.beginTransaction(), insert(1), connection.createSavepoint("s")));
    assertFails(sql("select 1 / 0").execute(), "22012");
    assertThat(await(connection.validate(ValidationDepth.REMOTE))).isTrue();

    await(connection.rollbackTransactionToSavepoint("s"));
    await(connection.releaseSavepoint("s"));
    await(connection.commitTransaction());

    assertThat(committed()).containsExactly(1);
  }

  @Test
  void withoutAutoCommitAStatementBeginsATransaction() {
    await(connection.setAutoCommit(false));
    all(Flux.merge(insert(1), insert(2), connection.commitTransaction(), insert(3)));

    assertThat(connection.isAutoCommit()).isFalse();
    assertThat(committed()).containsExactly(1, 2);
    await(connection.setAutoCommit(true));
    assertThat(committed()).containsExactly(1, 2, 3);
  }

  @Test
  void followsTransactionsThatSqlBegins() {
    run("begin; insert into item (n) values (1)");
    assertThat(connection.isAutoCommit()).isFalse();

    await(connection.commitTransaction());
    assertThat(committed()).containsExactly(1);
  }

  @Test
  void aDefinitionLastsForItsTransaction() {
    String settings =
        "select concat_ws(' ', current_setting('transaction_isolation'),"
            + " current_setting('transaction_read_only'), current_setting('lock_timeout'))";
    await(
        connection.beginTransaction(
            definition(
                Map.of(
                    TransactionDefinition.ISOLATION_LEVEL,
                    IsolationLevel.SERIALIZABLE,
                    TransactionDefinition.READ_ONLY,
                    true,
                    TransactionDefinition.LOCK_WAIT_TIMEOUT,
                    Duration.ofSeconds(7)))));

    assertThat(text(connection, settings)).isEqualTo("serializable on 7s");
    assertThat(connection.getTransactionIsolationLevel()).isEqualTo(IsolationLevel.SERIALIZABLE);
    assertFails(connection.beginTransaction(IsolationLevel.READ_COMMITTED), "25001");
    await(connection.commitTransaction());
    assertThat(text(connection, settings)).isEqualTo("read committed off 0");
    assertThat(connection.getTransactionIsolationLevel()).isEqualTo(IsolationLevel.READ_COMMITTED);
  }

  @Test
  void settingsOutsideATransactionLast() {
    await(connection.setTransactionIsolationLevel(IsolationLevel.REPEATABLE_READ));
    await(connection.setStatementTimeout(Duration.ofMinutes(2)));
    await(connection.setLockWaitTimeout(Duration.ofMinutes(1)));

    assertThat(connection.getTransactionIsolationLevel()).isEqualTo(IsolationLevel.REPEATABLE_READ);
    assertThat(
            all(
                column(
                    sql("show transaction_isolation; show statement_timeout; show lock_timeout"),
                    String.class)))
        .containsExactly("repeatable read", "2min", "1min");
    assertThatThrownBy(() -> connection.setTransactionIsolationLevel(IsolationLevel.valueOf("x")))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void afterALostConnectionAllFailsButTheRollback() {
    all(Flux.concat(connection.beginTransaction(), insert(1)));

    assertFails(sql("select pg_terminate_backend(pg_backend_pid())").execute(), "57P01");

    assertFails(insert(2), "57P01");
    assertFails(connection.commitTransaction(), "57P01");
    await(connection.rollbackTransaction());
    assertThat(await(connection.validate(ValidationDepth.LOCAL))).isFalse();
    assertThat(await(connection.validate(ValidationDepth.REMOTE))).isFalse();
    assertThat(committed()).isEmpty();
  }

  @Test
  void aCommitWithNoAnswerIsOfUnknownOutcome() {
    run(
        """
        create function pg_temp.die() returns trigger language plpgsql
          as $$ begin perform pg_terminate_backend(pg_backend_pid()); return null; end $$;
        create constraint trigger die after insert on item initially deferred
          for each row execute function pg_temp.die()
        """);
    all(Flux.concat(connection.beginTransaction(), insert(1)));

    assertFails(connection.commitTransaction(), "08007");
  }

  @Test
  void closingRollsBackAndEndsAllUse() {
    all(Flux.concat(connection.beginTransaction(), insert(1), connection.close()));

    assertFails(insert(2), "08003");
    assertFails(connection.commitTransaction(), "08003");
    assertThat(committed()).isEmpty();
  }
}
