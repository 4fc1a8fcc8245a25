package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.failure;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** COPY in from a file, a stream or a publisher of bytes. */
class CopyBytesTest extends Fixture {
  private static final String COPY = "copy t (n) from stdin (format csv)";

  @Test
  void aFileIsCopied(@TempDir Path folder) throws IOException {
    List<String> lines = IntStream.range(0, 30_000).mapToObj(Integer::toString).toList();
    assertThat(await(db.copyIn(COPY, Files.write(folder.resolve("n.csv"), lines))))
        .isEqualTo(30_000);
    assertThat(observer.run("select sum(n) from t")).containsExactly(449_985_000L);
    assertThat(failure(db.copyIn(COPY, folder.resolve("absent.csv"))))
        .hasMessageContaining("absent.csv");
  }

  @Test
  void aStreamIsCopiedAndLeftOpen() {
    var closed = new AtomicBoolean();
    var bytes =
        new ByteArrayInputStream("1\n2".getBytes(UTF_8)) {
          @Override
          public void close() {
            closed.set(true);
          }
        };
    assertThat(await(db.copyIn(COPY, bytes))).isEqualTo(2);
    assertThat(closed).isFalse();
  }

  @Test
  void aPublisherMaySplitRowsAnywhereAndReuseItsBuffer() {
    ByteBuffer reused = ByteBuffer.allocateDirect(16);
    Stream<ByteBuffer> pieces =
        Stream.of("1", "", "2\n3", "4\n", "5")
            .map(piece -> reused.clear().put(("junk" + piece).getBytes(UTF_8)).flip().position(4));
    assertThat(await(db.copyIn(COPY, new Feed<>(pieces)))).isEqualTo(3);
    assertThat(observer.stored()).containsExactly(12, 34, 5);
  }

  @Test
  void aStreamThatBreaksStoresNothing() {
    int pid = pid(single);
    var broken = new IOException("disk");
    var breaking =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw broken;
          }
        };
    var copy = single.copyIn(COPY, new SequenceInputStream(text("1\n2\n"), breaking));
    assertThat(failsCleanly(copy, "57014")).hasMessageContaining("line 3").cause().isSameAs(broken);
    assertThat(pid(single)).isEqualTo(pid);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aPublisherThatThrowsFromSubscribeFailsTheCopy() {
    var thrown = new IllegalStateException("subscribe");
    Flow.Publisher<ByteBuffer> broken =
        subscriber -> {
          throw thrown;
        };
    assertThat(failsCleanly(single.copyIn(COPY, broken), "57014")).cause().isSameAs(thrown);
  }

  @Test
  void aMalformedRowIsNamedAndRollsItsTransactionBack() {
    int pid = pid(single);
    var transaction =
        single.transaction(
            tx -> insert(tx, 9).thenCompose(n -> tx.copyIn(COPY, text("1\n2\nthree\n4\n"))));
    assertThat(failsCleanly(transaction, "22P02")).hasMessageFindingMatch("(?i)(row|line) 3");
    assertThat(pid(single)).isEqualTo(pid);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void aBadRowFailsTheCopyWhileItsSourceIsIdle() {
    try (var source = new SubmissionPublisher<ByteBuffer>()) {
      var copy = single.copyIn(COPY, source);
      eventually(() -> assertThat(source.hasSubscribers()).isTrue());
      source.submit(ByteBuffer.wrap("bad\n".repeat(100_000).getBytes(UTF_8)));
      failsCleanly(copy, "22P02");
      eventually(() -> assertThat(source.hasSubscribers()).isFalse());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "copy v from stdin, 42809",
    "copy absent from stdin, 42P01",
    "copy t from stdin wth csv, 42601"
  })
  void aCopyThatFailsBeforeReadingLeavesTheNextStatementItsOwnAnswer(String sql, String sqlState) {
    observer.run("create view v as select n from t");
    single.sessionBlocking(
        session -> {
          var copy = session.copyIn(sql, text("1\n"));
          var next = session.sql("select 1").one(int.class);
          failsCleanly(copy, sqlState);
          return assertThat(await(next)).isOne();
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "t",
        "insert into t values (1)",
        "copy t to stdout",
        "copy t (n) from stdin; copy t (n) from stdin"
      })
  void anythingButOneCopyFromStdinFailsWithoutEffect(String sql) {
    assertThat(catchThrowable(() -> single.copyIn(sql, text("1\n")).join())).isNotNull();
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void anErrorAtCommitFailsTheCopy() {
    observer.run("create table late (n int unique deferrable initially deferred)");
    failsCleanly(db.copyIn("copy late from stdin", text("1\n1\n")), "23505");
  }

  @Test
  void aNoticeForEveryRowDoesNotDeadlockTheCopy() {
    observer.run(
        """
        create function shout() returns boolean language plpgsql
          as $$ begin raise notice '%', repeat('x', 2000); return true; end $$;
        create table loud (filler text check (shout()))
        """);
    InputStream rows = text(("y".repeat(1500) + "\n").repeat(10_000));
    assertThat(await(db.copyIn("copy loud from stdin", rows))).isEqualTo(10_000);
  }

  private static InputStream text(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }
}
