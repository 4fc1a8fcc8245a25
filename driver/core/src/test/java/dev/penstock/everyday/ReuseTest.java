package dev.penstock.everyday;

import static dev.penstock.config.PenstockSessionProperty.SPIN_MICROS;
import static dev.penstock.contract.Stages.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.Relay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the next borrower of a connection finds, and what that costs. */
class ReuseTest extends Fixture {
  private static final String LEFTOVERS =
      """
      select current_setting('work_mem') = '77MB' or to_regclass('scratch') is not null
        or exists (select from pg_locks where locktype = 'advisory' and pid = pg_backend_pid())
        or exists (select from pg_cursors where name = 'held')
        or exists (select from pg_prepared_statements where from_sql)
      """;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set work_mem = '77MB'",
        "select SET_CONFIG('work_mem', '77MB', false)",
        "update pg_settings set setting = '77MB' where name = 'work_mem'",
        "select pg_try_advisory_lock_shared(77)",
        "create temp table scratch (n int)",
        "create temporary table scratch as select 1",
        "select 1 into pg_temp.scratch",
        "declare held cursor with hold for select 1",
        "prepare kept as select 1",
        "do $$ begin set work_mem = '77MB'; end $$"
      })
  void whatATransactionLeavesIsWiped(String sql) {
    // The later runs come from the statement cache.
    for (int run = 0; run < 3; run++) {
      boolean left =
          single.transactionBlocking(
              tx -> {
                await(tx.sql(sql).count());
                return await(tx.sql(LEFTOVERS).one(Boolean.class));
              });
      assertThat(left).isTrue();
      assertThat(await(single.sql(LEFTOVERS).one(Boolean.class))).isFalse();
    }
  }

  @Test
  void whatABatchLeavesIsWiped() {
    await(
        single.batch(
            "select set_config('work_mem', $1, $2)",
            List.<Object[]>of(new Object[] {"77MB", false})));
    assertThat(await(single.sql(LEFTOVERS).one(Boolean.class))).isFalse();
  }

  @Test
  void aSessionIsWipedEvenOfWhatAFunctionDid() {
    await(
        single.script(
            "create function enlarge() returns void language sql as $$ set work_mem = '77MB' $$"));
    assertThat(
            single.<Boolean>sessionBlocking(
                session -> {
                  await(session.sql("select enlarge()").count());
                  return await(session.sql(LEFTOVERS).one(Boolean.class));
                }))
        .isTrue();
    assertThat(await(single.sql(LEFTOVERS).one(Boolean.class))).isFalse();
  }

  @Test
  void aResetCostsNoRoundTrip() {
    Relay relay = relay(ofMillis(5));
    Database far = open(builder(relay).maxConnections(1));
    pid(far);
    long before = relay.roundTrips();
    await(far.batch(INSERT, List.of(1, 2)));
    await(insert(far, 3));
    await(far.batch(INSERT, List.of(4)));
    pid(far);
    assertThat(relay.roundTrips() - before).isEqualTo(4);
  }

  @Test
  void aTimeoutCostsNoRoundTripAndIsNotLeftBehind() {
    Relay relay = relay(ofMillis(5));
    Database far = open(builder(relay).maxConnections(1));
    pid(far);
    long before = relay.roundTrips();
    await(far.sql(INSERT, 1).timeout(ofMillis(20_000)).count());
    await(far.batch(INSERT, List.of(2)));
    assertThat(await(far.sql("select current_setting('statement_timeout')").one(String.class)))
        .isEqualTo("0");
    assertThat(relay.roundTrips() - before).isEqualTo(3);
  }

  @Test
  void anUnansweredCancelRequestDoesNotFailTheNextBorrower() throws IOException {
    Relay relay = relay(Duration.ZERO);
    Database far =
        open(
            Penstock.builder()
                .url(url(relay.port()) + "?cancel_signal_timeout=1")
                .maxConnections(1));
    var deaf = closeAfterTest(new ServerSocket(0, 1, InetAddress.getByName(server.host())));
    observer.closeGate();
    var cancelled = far.batch("select pg_advisory_xact_lock($1)", List.of(1L));
    observer.awaitWaitingAtGate(1);
    relay.redirect(deaf.getLocalPort());
    cancelled.cancel(true);
    closeAfterTest(deaf.accept());
    relay.redirect(server.port());

    var next = far.transaction(tx -> insert(tx, 1));
    observer.openGate();
    assertThat(await(next)).isOne();
  }

  @Test
  void aSpinningThreadServesSocketsTasksAndTimers() {
    Database eager = open(builder().maxConnections(1).property(SPIN_MICROS, 1000));
    IntStream.range(0, 200)
        .forEach(n -> assertThat(await(eager.sql("select $1", n).one(int.class))).isEqualTo(n));
    fails(
        eager.sql("do $$ begin perform pg_sleep(20); end $$").timeout(ofMillis(100)).count(),
        "57014");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().property(SPIN_MICROS, 1001).build());
  }
}
