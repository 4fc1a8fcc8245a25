package dev.penstock.faults;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is just within a limit works. What is past it is refused, and harms no neighbour. */
class LimitTest extends Fixture {
  private Database db;

  @BeforeEach
  void connect() {
    db = open(Site.builder(Transport.PLAIN).maxConnections(1));
  }

  private String refusalOf(Query query, String sqlState) {
    Work before = Work.insert(db);
    var refused = query.count();
    Work after = Work.insert(db);
    assertThat(await(before.future())).isEqualTo(await(after.future()));
    return assertRefused(refused, sqlState);
  }

  private Query taking(int count, Object argument) {
    String list = IntStream.rangeClosed(1, count).mapToObj(i -> "$" + i).collect(joining(","));
    return db.sql(
        "select cardinality(array[" + list + "])", Collections.nCopies(count, argument).toArray());
  }

  private static Object nested(int depth) {
    return depth == 0 ? 1 : List.of(nested(depth - 1));
  }

  @Test
  void parameterCount() {
    assertThat(await(taking(65_535, 1).one(int.class))).isEqualTo(65_535);
    assertThat(refusalOf(taking(65_536, 1), "54000")).contains("65535", "List");
  }

  @Test
  void messageSize() {
    assertThat(refusalOf(taking(1001, "x".repeat(1_000_000)), "54000")).contains("1 GB");
  }

  @Test
  void arrayDimensions() {
    String sql = "select array_ndims($1::int[])";
    assertThat(await(db.sql(sql, nested(6)).one(int.class))).isEqualTo(6);
    assertThat(refusalOf(db.sql(sql, nested(7)), "22000")).contains("$1");
  }

  @Test
  void nestingOfAnArgument() {
    assertThat(await(db.sql("select $1::jsonb", nested(100)).one(String.class))).hasSize(201);

    List<Object> endless = new ArrayList<>();
    endless.add(endless);
    Object deep = Stream.<Object>iterate(1, List::of).skip(100_000).findFirst().orElseThrow();
    for (Object argument : List.of(endless, deep)) {
      assertThat(refusalOf(db.sql("select $1::int[]", argument), "22000")).contains("$1", "nested");
      assertThat(refusalOf(db.sql("select $1::jsonb", argument), "22000")).contains("$1");
    }
  }

  @Test
  void nestingOfAResult() {
    Query deep = db.sql("select (repeat('[', 5000) || repeat(']', 5000))::json");
    assertThat(await(deep.one(String.class))).hasSize(10_000);
    assertFails(deep.one(List.class), "22000");
  }

  @Test
  void textWithNul() {
    String secret = "sec\0ret";
    assertThat(refusalOf(db.sql("select $1", secret), "22021")).doesNotContain("sec");
    assertThat(refusalOf(db.sql("select $1::text[]", List.of(secret)), "22021"))
        .doesNotContain("sec");
    assertThat(refusalOf(db.sql("select 1\0; drop table t"), "22021")).contains("NUL");
    assertRefused(db.script("select 1\0"), "22021");
    assertRefused(db.batch("select $1", List.of("fine", secret)), "22021");
    assertRefused(db.copyOut("copy t to stdout\0", OutputStream.nullOutputStream()), "22021");
    assertUsable(db);
  }

  @Test
  void aCopyCannotBeFedFromItsOwnConnection() {
    String rows = "select generate_series(1, 1000) as n";
    Function<SqlClient, CompletableFuture<Long>> body =
        own -> own.copyIn("t", Work.Item.class, own.sql(rows).publish(Work.Item.class));

    assertThat(assertRefused(db.transaction(body), "57014")).contains("INSERT ... SELECT");
    assertThat(assertRefused(db.session(body), "57014")).contains("INSERT ... SELECT");
    assertThatThrownBy(
            () ->
                db.transactionBlocking(
                    tx ->
                        tx.copyIn("t", Work.Item.class, tx.sql(rows).stream(Work.Item.class))
                            .join()))
        .hasMessageContaining("INSERT ... SELECT");
    assertThat(Site.run("table t")).isEmpty();
  }

  @Test
  void queuedBytes() {
    Site.closeGate();
    String text = "x".repeat(1 << 20);
    var accepted =
        new ArrayList<CompletableFuture<Long>>(List.of(db.sql("select gate(1)").count()));
    Site.awaitWaitingAtGate(1);
    CompletableFuture<Long> last;
    while (!(last = db.sql("select length($1)", text).count()).isDone() && accepted.size() < 999) {
      accepted.add(last);
    }

    assertThat(assertRefused(last, "53000")).contains("MAX_QUEUED_BYTES");
    assertThat(accepted).hasSizeBetween(80, 257);
    accepted.subList(1, accepted.size()).forEach(waiting -> waiting.cancel(false));
    Site.openGate();
    assertThat(await(db.sql("select length($1)", text).one(int.class))).isEqualTo(1 << 20);
  }
}
