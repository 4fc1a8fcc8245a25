package dev.penstock.contract;

import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.stage;
import static dev.penstock.contract.Stages.submit;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousByteChannel;
import java.util.stream.Stream;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlBlob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each behaviour holds for a handle on a large object and for a private copy of a bytea. */
class BlobTest extends Fixture {
  private static final String LARGE_OBJECT = "lo_from_bytea(0, $1)";
  private static final String BYTEA = "$1::bytea";

  @ParameterizedTest
  @ValueSource(strings = {LARGE_OBJECT, BYTEA})
  void positionStartsAtOneAndIsClamped(String kind) {
    SqlBlob blob = blob(session, kind, "abcde");
    assertThat(await(blob.getPosition())).isOne();
    assertThat(await(blob.length())).isEqualTo(5);
    assertThat(await(blob.setPositionOperation(99))).isEqualTo(6);
    assertThat(await(blob.setPosition(0).getPositionOperation())).isZero();
    assertThatIllegalArgumentException().isThrownBy(() -> blob.setPosition(-1));
  }

  @ParameterizedTest
  @ValueSource(strings = {LARGE_OBJECT, BYTEA})
  void locateMovesToTheNextMatchElseToZero(String kind) {
    SqlBlob blob = blob(session, kind, "ababab").setPosition(0);
    assertThat(Stream.generate(() -> await(blob.locateOperation(bytes("aba")))).limit(3))
        .containsExactly(1L, 3L, 0L);
    assertThat(await(blob.locate(bytes("b")).getPosition())).isEqualTo(2);
    assertThat(await(blob.locate(blob(session, LARGE_OBJECT, "ba")).getPosition())).isEqualTo(4);
    assertThat(await(blob.locateOperation(blob(session, BYTEA, "b")))).isEqualTo(6);
    SqlBlob foreign = blob(dataSource.getSession(), kind, "a");
    assertThatIllegalArgumentException().isThrownBy(() -> blob.locate(foreign));
  }

  @ParameterizedTest
  @ValueSource(strings = {LARGE_OBJECT, BYTEA})
  void trimLeavesWhatIsBeforeThePosition(String kind) {
    SqlBlob blob = blob(session, kind, "abcde");
    assertThat(await(blob.setPosition(4).trimOperation())).isEqualTo(3);
    assertThat(await(blob.setPosition(2).trim().length())).isOne();
    assertThat(failure(submit(blob.setPosition(0).trimOperation())))
        .isInstanceOf(IllegalStateException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {LARGE_OBJECT, BYTEA})
  void channelsStartAtThePositionAndAdvanceIt(String kind) throws Exception {
    SqlBlob blob = blob(session, kind, "abcde");
    assertThat(blob.setPosition(4).getWriteChannel().write(ByteBuffer.wrap(bytes("XYZ"))).get())
        .isEqualTo(3);
    assertThat(await(blob.getPosition())).isEqualTo(7);

    var read = ByteBuffer.allocate(9);
    AsynchronousByteChannel channel = blob.setPosition(2).getReadChannel();
    while (channel.read(read).get() >= 0) {
      assertThat(await(blob.getPosition())).isEqualTo(2 + read.position());
    }
    assertThat(read.flip()).isEqualTo(ByteBuffer.wrap(bytes("bcXYZ")));

    String content = kind.equals(BYTEA) ? BYTEA : "lo_get($1)";
    assertThat(await(value(session, "select " + content, blob))).isEqualTo(bytes("abcXYZ"));
  }

  @ParameterizedTest
  @ValueSource(strings = {LARGE_OBJECT, BYTEA})
  void operationsQueueOnTheSession(String kind) {
    SqlBlob blob = blob(session, kind, "abc");
    var earlier = stage(holdAtGate(session));
    var afterEarlier = blob.length().thenApply(length -> earlier.isDone());
    observer.openGate();
    assertThat(await(afterEarlier)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {LARGE_OBJECT, BYTEA})
  void closingItOrItsSessionEndsItsUse(String kind) {
    SqlBlob closed = blob(session, kind, "abc");
    SqlBlob orphaned = blob(session, kind, "abc");
    closed.close();
    assertEachThrows(
        IllegalStateException.class, closed::length, closed::trimOperation, closed::getReadChannel);
    session.close();
    assertEachThrows(
        IllegalStateException.class,
        orphaned::length,
        orphaned::trimOperation,
        orphaned::getWriteChannel);
  }

  @Test
  void onlyAHandleWritesThroughAndClosingDeletesNothing() {
    observer.run(
        "create table files as select lo_from_bytea(0, 'abc') as handle, 'abc'::bytea as copy");
    row(session, "table files")
        .forEach(column -> column.get(SqlBlob.class).setPosition(2).trim().close());
    assertUsable(session);
    assertThat(observer.run("select encode(lo_get(handle) || ' ' || copy, 'escape') from files"))
        .containsExactly("a abc");
  }

  private static SqlBlob blob(Session session, String kind, String content) {
    return row(session, "select " + kind, (Object) bytes(content)).get(SqlBlob.class);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
