package dev.penstock.failover;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import dev.penstock.testkit.ServerOptions;
import java.util.HashSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Choosing among a real primary and its streaming standby. */
class HostsTest extends Fixture {
  @AutoClose
  private static final PostgresServer primary =
      PostgresServer.start(
          new ServerOptions().hba("host template1 all all reject", "host all all all trust"));

  @AutoClose private static final PostgresServer standby = primary.standby();

  /** A second standby, which one test promotes. */
  @AutoClose private static final PostgresServer heir = primary.standby();

  @AfterEach
  void allowWrites() {
    setReadOnly(false);
  }

  @ParameterizedTest
  @CsvSource({
    // The server chosen when the primary is listed first, and when the standby is.
    "any,            primary, standby",
    "read-write,     primary, primary",
    "read-only,      standby, standby",
    "primary,        primary, primary",
    "standby,        standby, standby",
    "prefer-standby, standby, standby"
  })
  void takesTheFirstHostOfTheRightKind(String kind, String primaryFirst, String standbyFirst) {
    String options = "target_session_attrs=" + kind;
    for (Api api : Api.values()) {
      assertThat(api.port(open(primary, options, primary.port(), standby.port())))
          .isEqualTo(port(primaryFirst));
      assertThat(api.port(open(primary, options, standby.port(), primary.port())))
          .isEqualTo(port(standbyFirst));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReadOnlyPrimaryIsStillAPrimary(Api api) {
    setReadOnly(true);
    int[] ports = {primary.port(), standby.port()};
    assertThat(api.port(open(primary, "target_session_attrs=primary", ports))).isEqualTo(ports[0]);
    assertThat(api.port(open(primary, "target_session_attrs=read-only", ports)))
        .isEqualTo(ports[0]);
    Database writer = open(primary, "target_session_attrs=read-write", ports);
    assertThat(assertFails(api.submit(writer, "select ''"), "08001"))
        .hasMessageContainingAll(ports[0] + " is read-only", ports[1] + " is a standby");
  }

  @ParameterizedTest
  @EnumSource
  void preferStandbySettlesForThePrimary(Api api) {
    Database db =
        open(primary, "target_session_attrs=prefer-standby", primary.port(), deadPort(primary));
    assertThat(api.port(db)).isEqualTo(primary.port());
  }

  @Test
  void eachDeadOrSilentHostHasItsOwnTimeLimit() {
    int[] ports = {silentPort(primary), deadPort(primary), silentPort(primary), primary.port()};
    var answers =
        Stream.of(Api.values())
            .map(api -> api.submit(open(primary, "connect_timeout=1", ports), "select 'reached'"))
            .toList();
    answers.forEach(answer -> assertThat(await(answer)).isEqualTo("reached"));
  }

  @ParameterizedTest
  @EnumSource
  void theErrorSaysWhatWasWrongWithEachHost(Api api) {
    int dead = deadPort(primary);
    Database db = open(primary, "target_session_attrs=primary", dead, standby.port());
    assertThat(assertFails(api.submit(db, "select ''"), "08001"))
        .hasMessage(
            "No server reached: 127.0.0.1:%s refused the connection; 127.0.0.1:%s is a standby, but target_session_attrs=primary.",
            dead, standby.port());
  }

  @Test
  void theErrorNamesTheTimeLimitOfASilentHost() {
    int silent = silentPort(primary);
    Database db = open(primary, "connect_timeout=1", silent, deadPort(primary));
    assertThat(assertFails(db.sql("select 1").count(), "08001"))
        .hasMessageContaining(silent + " did not let the client in within connect_timeout");
  }

  @ParameterizedTest
  @EnumSource
  void aRefusedLoginEndsTheSearch(Api api) {
    Relay second = relay(standby);
    Database db = open(primary, "dbname=template1", primary.port(), second.port());
    assertFails(api.submit(db, "select ''"), "28000");
    assertThat(second.roundTrips()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void loadBalancingReachesEveryHostOfTheRightKind(Api api) {
    String options = "load_balance_hosts=random";
    var reached = new HashSet<Integer>();
    // The order is the driver's secret, so this fails by chance once in 2^39 runs.
    for (int i = 0; i < 40 && reached.size() < 2; i++) {
      reached.add(api.port(open(primary, options, primary.port(), standby.port())));
    }
    assertThat(reached).containsExactlyInAnyOrder(primary.port(), standby.port());
    for (int i = 0; i < 6; i++) {
      Database db =
          open(primary, options + "&target_session_attrs=primary", standby.port(), primary.port());
      assertThat(api.port(db)).isEqualTo(primary.port());
    }
  }

  @Test
  void aPromotionMovesReadersAwayAndADemotionMovesWriters() {
    var readers = Map.of(Api.EVERYDAY, reader(), Api.ADBA, reader());
    var writers = Map.of(Api.EVERYDAY, writer(), Api.ADBA, writer());
    Database indifferent = open(primary, "", primary.port(), heir.port());
    Database busy = writer();
    String kept = Api.ADBA.backend(indifferent);
    readers.forEach((api, db) -> assertThat(api.port(db)).isEqualTo(heir.port()));
    writers.forEach((api, db) -> assertThat(api.port(db)).isEqualTo(primary.port()));

    heir.promote();
    readers.forEach(
        (api, db) -> eventually(() -> assertThat(api.port(db)).isEqualTo(standby.port())));

    var begun = new CompletableFuture<Long>();
    var demoted = new CompletableFuture<Void>();
    var running =
        busy.transaction(
            tx ->
                tx.sql("select 1")
                    .count()
                    .thenAccept(begun::complete)
                    .thenCompose(none -> demoted)
                    .thenCompose(none -> tx.sql("select inet_server_port()").one(Integer.class)));
    closeAfterTest(() -> demoted.complete(null));
    await(begun);
    setReadOnly(true);
    writers.forEach((api, db) -> eventually(() -> assertThat(api.port(db)).isEqualTo(heir.port())));
    demoted.complete(null);

    assertThat(await(running)).isEqualTo(primary.port());
    eventually(() -> assertThat(Api.EVERYDAY.port(busy)).isEqualTo(heir.port()));
    assertThat(Api.ADBA.backend(indifferent)).isEqualTo(kept);
  }

  @Test
  void oneSignOfADemotionRetiresEveryConnectionToThatHost() {
    Relay relay = relay(primary);
    Database db = open(primary, "target_session_attrs=read-write", relay.port());
    await(db.session(first -> db.session(second -> db.session(third -> third.script("select 1")))));
    assertThat(relay.connections()).isEqualTo(3);
    setReadOnly(true);
    // The postmaster tells its backends of a reload before it accepts another connection.
    Api.EVERYDAY.port(open(primary, "", primary.port()));
    // An idle backend reports the change only with its next answer.
    db.sql("select 1").count();
    eventually(() -> assertThat(relay.connections()).isZero());
  }

  private Database reader() {
    return open(primary, "target_session_attrs=standby", heir.port(), standby.port());
  }

  private Database writer() {
    String url = url(primary, "target_session_attrs=read-write", primary.port(), heir.port());
    return open(Penstock.builder().url(url).maxConnections(2));
  }

  private static int port(String role) {
    return role.equals("primary") ? primary.port() : standby.port();
  }

  private static void setReadOnly(boolean readOnly) {
    primary.configure(Map.of("default_transaction_read_only", String.valueOf(readOnly)));
  }
}
