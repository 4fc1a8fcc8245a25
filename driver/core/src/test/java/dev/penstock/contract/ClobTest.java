package dev.penstock.contract;

import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.util.List;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlClob;
import org.junit.jupiter.api.Test;

class ClobTest extends Fixture {
  @Test
  void positionsCountCharacters() {
    SqlClob clob = clob(session, "éaéa");
    assertThat(List.of(await(clob.getPosition()), await(clob.length()))).containsExactly(1L, 4L);
    assertThat(await(clob.locateOperation("é"))).isEqualTo(3);
    assertThat(await(clob.locate("é").getPosition())).isZero();
    assertThat(failure(submit(clob.trimOperation()))).isInstanceOf(IllegalStateException.class);
    assertThat(await(clob.locate(clob(session, "aé")).trim().length())).isOne();
    assertThat(await(clob.setPositionOperation(99))).isEqualTo(2);

    SqlClob foreign = clob(dataSource.getSession(), "a");
    assertEachThrows(
        IllegalArgumentException.class, () -> clob.setPosition(-1), () -> clob.locate(foreign));
  }

  @Test
  void readerAndWriterStartAtThePositionAndAdvanceIt() throws IOException {
    SqlClob clob = clob(session, "abcde");
    await(clob.setPositionOperation(4));
    try (Writer writer = clob.getWriter()) {
      writer.write("XÉZ");
    }
    assertThat(await(clob.getPosition())).isEqualTo(7);

    await(clob.setPositionOperation(2));
    var read = new StringWriter();
    clob.getReader().transferTo(read);
    assertThat(read).hasToString("bcXÉZ");
    assertThat(await(clob.getPosition())).isEqualTo(7);
    assertThat(await(value(session, "select $1", clob))).isEqualTo("abcXÉZ");
  }

  @Test
  void closingEndsItsUse() {
    SqlClob clob = clob(session, "abc");
    clob.close();
    assertEachThrows(IllegalStateException.class, clob::length, clob::getReader, clob::getWriter);
  }

  private static SqlClob clob(Session session, String content) {
    return row(session, "select $1::text", content).get(SqlClob.class);
  }
}
