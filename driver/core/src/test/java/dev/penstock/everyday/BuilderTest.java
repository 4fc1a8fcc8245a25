package dev.penstock.everyday;

import static dev.penstock.config.PenstockSessionProperty.APPLICATION_NAME;
import static dev.penstock.config.PenstockSessionProperty.PIPELINE_DEPTH;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.await;
import static java.time.Duration.ofSeconds;
import static jdk.incubator.sql2.AdbaSessionProperty.READ_ONLY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class BuilderTest extends Fixture {
  @Test
  void aBadSettingThrows() {
    assertEachThrows(
        IllegalArgumentException.class,
        () -> Penstock.connect("mysql://127.0.0.1/shop"),
        () -> Penstock.connect(url(server.port()) + "?no_such_option=1"),
        () -> builder().maxConnections(0).build(),
        () -> builder().acquireTimeout(ofSeconds(-1)).build(),
        () -> builder().property(PIPELINE_DEPTH, "deep").build(),
        () -> Tx.defaults().attempts(0),
        () -> db.sql("select 1").timeout(ofSeconds(-1)));
  }

  @Test
  void buildingOpensNoConnection() {
    Relay relay = relay(Duration.ZERO);
    builder(relay).build().close();
    assertThat(relay.roundTrips()).isZero();
  }

  @Test
  void theBuilderBeatsTheUrlInAnyOrder() {
    Database named =
        open(
            Penstock.builder()
                .user(server.user())
                .password(server.password())
                .property(APPLICATION_NAME, "builder")
                .url(url(server.port()) + "?application_name=url"));
    var who = named.sql("select current_user || ' ' || current_setting('application_name')");
    assertThat(await(who.one(String.class))).isEqualTo(server.user() + " builder");
  }

  @Test
  void aSettingHoldsForAllWorkAndSurvivesAReset() {
    String odd = "it's a \\ \"value\"";
    Database set = open(builder().maxConnections(1).setting("app.motto", odd));
    Function<SqlClient, CompletableFuture<String>> motto =
        client -> client.sql("show app.motto").one(String.class);

    assertThat(await(motto.apply(set))).isEqualTo(odd);
    await(set.session(session -> session.script("set app.motto = 'other'")));
    assertThat(await(motto.apply(set))).isEqualTo(odd);
    assertThat(await(set.transaction(motto))).isEqualTo(odd);
  }

  @Test
  void aSettingThatTheServerRefusesFailsTheWork() {
    Database set = open(builder().setting("work_mem", "plenty"));
    assertThat(failsCleanly(insert(set, 1), "22023")).hasMessageContaining("work_mem");
  }

  @Test
  void aReadOnlyDatabaseRefusesEveryWrite() {
    Database reader = open(builder().property(READ_ONLY, true));
    failsCleanly(insert(reader, 1), "25006");
    failsCleanly(reader.batch(INSERT, List.of(1)), "25006");
    failsCleanly(reader.transaction(Tx.serializable(), tx -> insert(tx, 1)), "25006");
  }
}
