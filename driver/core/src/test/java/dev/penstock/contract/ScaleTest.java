package dev.penstock.contract;

import static dev.penstock.config.PenstockDataSourceProperty.NETWORK_THREADS;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.await;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.PostgresServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class ScaleTest extends Fixture {
  @ParameterizedTest
  @CsvSource({"stream, 50000005000000", "batch, 1000000"})
  void millionsOfRowsPassThroughA64MegabyteHeap(String work, String result) throws Exception {
    assertThat(ChildJvm.runIn64Megabytes(SmallHeap.class, server.url(), work))
        .containsExactly(result);
  }

  @Test
  void thousandSessionsShareTwoThreads() {
    PostgresServer roomy = closeAfterTest(PostgresServer.start(Map.of("max_connections", "1020")));
    roomy.authenticate(roomy.user(), "trust");
    Set<Thread> before = driverThreads();
    DataSource source =
        open(
            blankBuilder()
                .url(roomy.url())
                .property(MAX_RESOURCES, 1000)
                .property(NETWORK_THREADS, 2));
    List<Session> sessions = Stream.generate(() -> attached(source)).limit(1000).toList();

    var pids = sessions.stream().map(each -> value(each, "select pg_backend_pid()")).toList();
    assertThat(pids).map(Stages::await).doesNotHaveDuplicates();
    assertThat(driverThreadsBeyond(before)).hasSizeBetween(2, 4);
  }

  @Test
  void stalledSessionDoesNotHoldUpTheOthersOnItsThread() {
    DataSource source = open(builder().property(NETWORK_THREADS, 1));
    holdAtGate(source.getSession());
    var stalled = new Probe(1);
    stalled.subscribeTo(source.getSession(), "select generate_series(1, 100000)");
    stalled.awaitSignals("subscribe", 1);
    assertUsable(source.getSession());
    await(stalled.subscription).cancel();
    stalled.end.complete(null);
  }
}
