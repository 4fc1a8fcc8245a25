package dev.penstock.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.testkit.Relay;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cuts a conversation that has every kind of work, further and further from its start. */
class CutAnywhereTest extends Fixture {
  private static final int CUTS = Integer.getInteger("penstock.cuts", 12);

  @ParameterizedTest
  @CsvSource({"PLAIN, true, 2400", "PLAIN, false, 7000", "TLS, true, 4000", "TLS, false, 8000"})
  void everyOutcomeAgreesWithTheTable(Transport transport, boolean replies, int length)
      throws Exception {
    var random = new Random(length);
    var work = new ArrayList<Work>();
    for (int cut = 0; cut < CUTS; cut++) {
      Relay relay = closeAfterTest(Site.relay());
      LongConsumer cutter = replies ? relay::cutAfterReplyBytes : relay::cutAfterRequestBytes;
      cutter.accept((cut * length + random.nextInt(length)) / CUTS);
      try (Database db = Site.builder(transport, relay.port()).maxConnections(1).build()) {
        work.addAll(Work.ofEveryKind(db));
      }
    }

    assertThat(work).map(Work::future).allMatch(CompletableFuture::isDone);
    assertThat(work).filteredOn(each -> each.failure() != null).hasSizeGreaterThan(CUTS / 2);
    closeWhatWasOpened();
    List<Integer> table = Site.takeFinalRows();
    work.forEach(each -> each.assertTruthful(table));
  }
}
