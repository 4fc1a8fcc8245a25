package dev.penstock.everyday;

import static dev.penstock.config.PenstockDataSourceProperty.NETWORK_THREADS;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.api.Database;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyOutTest extends Fixture {
  private static final String THREE =
      "copy (select generate_series(1, 3), 'é') to stdout (format csv)";
  private static final String ENDLESS_COPY = "copy (" + ENDLESS + ") to stdout";

  @Test
  void aStreamIsWrittenFlushedAndLeftOpen() {
    var bytes = new ByteArrayOutputStream();
    var buffered =
        new BufferedOutputStream(bytes) {
          @Override
          public void close() {
            throw new AssertionError("closed");
          }
        };
    assertThat(await(db.copyOut(THREE, buffered))).isEqualTo(3);
    assertThat(bytes.toString(UTF_8)).isEqualTo("1,é\n2,é\n3,é\n");
  }

  @Test
  void eachSubscriberGetsABufferForEachRowToKeep() {
    Flow.Publisher<ByteBuffer> rows = single.copyOut(THREE);
    List<ByteBuffer> first = await(Recorder.all(rows));
    List<ByteBuffer> second = await(Recorder.all(rows));
    await(single.sql("select repeat('x', 500000)").count());
    assertThat(first).isEqualTo(second);
    assertThat(first)
        .map(row -> UTF_8.decode(row).toString())
        .containsExactly("1,é\n", "2,é\n", "3,é\n");
  }

  @Test
  void aCopyOutFeedsACopyIn() {
    var binary = db.copyOut("copy (select generate_series(1, 30000)) to stdout (format binary)");
    assertThat(await(db.copyIn("copy t (n) from stdin (format binary)", binary))).isEqualTo(30_000);
  }

  @Test
  void withoutDemandTheServerWaitsAndCancellingStopsIt() {
    var recorder = Recorder.subscribe(single.copyOut(ENDLESS_COPY), 2).awaitItems(2);
    eventually(() -> assertThat(observer.backends("wait_event = 'ClientWrite'")).hasSize(1));
    assertThat(recorder.items).hasSize(2);
    recorder.cancel();
    assertThat(await(insert(single, 1))).isOne();
    awaitNoActiveStatement();
  }

  @Test
  void aBlockedStreamHoldsUpOnlyItsCopyAndABrokenOneStopsIt() {
    Database oneThread = open(builder().property(NETWORK_THREADS, 1));
    var release = new CompletableFuture<IOException>();
    var copy =
        oneThread.copyOut(
            ENDLESS_COPY,
            new OutputStream() {
              @Override
              public void write(int b) throws IOException {
                throw await(release);
              }
            });
    eventually(() -> assertThat(observer.backends("wait_event = 'ClientWrite'")).hasSize(1));
    await(insert(oneThread, 1));

    release.complete(new IOException("disk full"));
    assertThat(fails(copy, "57014")).cause().isSameAs(await(release));
    awaitNoActiveStatement();
  }

  @Test
  void anErrorHalfwayFailsBothForms() {
    int pid = pid(single);
    String sql = "copy (select 1 / (9000 - generate_series(1, 9000))) to stdout";
    fails(single.copyOut(sql, OutputStream.nullOutputStream()), "22012");
    fails(Recorder.all(single.copyOut(sql)), "22012");
    assertThat(pid(single)).isEqualTo(pid);
  }

  @ParameterizedTest
  @ValueSource(strings = {"select 1", "insert into t values (1)", "copy t from stdin"})
  void anythingButACopyToStdoutFailsWithoutEffect(String sql) {
    assertThat(catchThrowable(() -> single.copyOut(sql, OutputStream.nullOutputStream()).join()))
        .isNotNull();
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void inATransactionItKeepsItsPlaceAmongTheStatements() {
    var bytes = new ByteArrayOutputStream();
    await(
        db.transaction(
            tx -> {
              insert(tx, 1);
              tx.copyOut("copy t (n) to stdout", bytes);
              return insert(tx, 2);
            }));
    assertThat(bytes.toString(UTF_8)).isEqualTo("1\n");
    assertThat(observer.stored()).containsExactly(1, 2);
  }

  @Test
  void aStatementIsRefusedWhileItsPublisherIsRead() {
    throwsState(
        "55000",
        () ->
            single.transactionBlocking(
                tx -> {
                  Recorder.subscribe(tx.copyOut(ENDLESS_COPY), 1).awaitItems(1);
                  return insert(tx, 1).join();
                }));
  }

  @Test
  void aFileIsReplacedOnlyOnceAllHasArrived(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("out.csv"), "old");
    fails(
        db.copyOut("copy (select 1 / (90000 - generate_series(1, 90000))) to stdout", file),
        "22012");
    assertThat(file).hasContent("old");
    assertThat(await(db.copyOut(THREE, file))).isEqualTo(3);
    assertThat(file).content(UTF_8).isEqualTo("1,é\n2,é\n3,é\n");
    assertThat(folder.toFile().list()).containsExactly("out.csv");
  }

  @Test
  void aTransactionDoesNotCommitRowsAwayThatItCouldNotWrite(@TempDir Path folder) {
    observer.run("insert into t values (1)");
    var transaction =
        db.transaction(
            tx -> {
              tx.copyOut("copy t to stdout", folder.resolve("absent/archive.csv"));
              return tx.sql("delete from t").count();
            });
    fails(transaction, "57014");
    assertThat(observer.stored()).containsExactly(1);
  }
}
