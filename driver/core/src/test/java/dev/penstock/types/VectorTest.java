package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.CopyTarget;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import dev.penstock.testkit.ServerOptions;
import dev.penstock.type.SparseVector;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** pgvector's types, on the real extension. */
@Timeout(120)
class VectorTest {
  private static final List<String> TYPES = List.of("vector", "halfvec", "sparsevec");

  private static PostgresServer server;
  private static Database db;

  record Item(int id, float[] embedding) {}

  @BeforeAll
  static void start() {
    server = PostgresServer.start(new ServerOptions().pgvector());
    db = builder().build();
    db.script("create extension vector").join();
  }

  @AfterAll
  static void stop() {
    db.close();
    server.close();
  }

  private static Database.Builder builder() {
    return Penstock.builder().url(server.url()).maxConnections(1);
  }

  private static void createItems(String type) {
    db.script("drop table if exists item; create table item (id int, embedding " + type + ")")
        .join();
  }

  private static void copy(CopyTarget target, Object embedding) {
    db.copyIn(target, Object[].class, List.<Object[]>of(new Object[] {1, embedding})).join();
  }

  /** Finite floats of every size up to a limit, a third of them zero. */
  private static float[] random(Random random, int count, float limit) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      float any =
          random.nextBoolean()
              ? Float.intBitsToFloat(random.nextInt())
              : (float) Math.scalb(random.nextGaussian(), random.nextInt(-26, 16));
      values[i] = Math.abs(any) < limit && random.nextInt(3) > 0 ? any : 0;
    }
    return values;
  }

  @ParameterizedTest
  @FieldSource("TYPES")
  void copyStoresWhatTheServersOwnCastDoesAndEveryReadingAgrees(String type) {
    float[] sent = random(new Random(7), 4000, type.equals("halfvec") ? 65_504 : Float.MAX_VALUE);
    createItems(type);
    db.copyIn("item", Item.class, List.of(new Item(1, sent))).join();
    db.copyIn(CopyTarget.of("item").asCsv(), Item.class, List.of(new Item(2, sent))).join();
    String sql =
        "select embedding, embedding::text, embedding::vector::real[], embedding = $1::%s from item"
            .formatted(type);
    // The first result is text, and the second binary.
    for (int execution = 0; execution < 2; execution++) {
      assertThat(db.sql(sql, sent).list(Row.class).join())
          .hasSize(2)
          .allSatisfy(
              row -> {
                assertThat(row.get(3)).isEqualTo(true);
                assertThat(row.get(0)).isEqualTo(row.get(1));
                assertThat(row.get(0, float[].class)).isEqualTo(row.get(2, float[].class));
                assertThat(row.get(0, SparseVector.class))
                    .isEqualTo(SparseVector.of(row.get(2, float[].class)));
                assertThat(row.getList(0, Float.class)).isEqualTo(row.getList(2, Float.class));
              });
    }
  }

  @ParameterizedTest
  @FieldSource("TYPES")
  void floatArrayNeedsNoCast(String type) {
    createItems(type + "(2)");
    db.batch(
            "insert into item values ($1, $2)",
            List.of(new Item(1, new float[] {1, 0}), new Item(2, new float[] {0, 1})))
        .join();
    db.sql(
            "insert into item select 3, unnest($1::%s(2)[])".formatted(type),
            List.of(new float[] {-1, -1}))
        .count()
        .join();
    for (String distance :
        List.of(
            "embedding <-> $1",
            "$1<=>embedding",
            "embedding <#> $1",
            "embedding <+> $1",
            "cosine_distance(embedding, $1)")) {
      String sql = "select id from item order by " + distance;
      for (Object near : List.of(new float[] {0.1f, 1}, new double[] {0.1, 1}, List.of(0.1f, 1f))) {
        assertThat(db.sql(sql, near).list(int.class).join()).as(distance).containsExactly(2, 1, 3);
      }
    }
    assertThat(
            db.batch(
                    "delete from item where embedding <-> $1 < 0.5",
                    List.of(new float[] {1, 0}, new float[] {5, 5}))
                .join())
        .containsExactly(1L, 0L);
  }

  @Test
  void nearestNeighboursComeFromTheIndex() {
    createItems("vector(2)");
    db.script("create index nearest on item using hnsw (embedding vector_l2_ops)").join();
    List<String> plan =
        db.transactionBlocking(
            tx -> {
              tx.script("set local enable_seqscan = off").join();
              return tx.sql(
                      "explain select id from item order by embedding <-> $1 limit 1",
                      new float[] {1, 2})
                  .list(String.class)
                  .join();
            });
    assertThat(plan).anyMatch(line -> line.contains("Index Scan using nearest"));
  }

  @Test
  void halvesRoundTiesAsTheServerDoes() {
    float[] ties = {
      1 + 0x1p-11f, 1 + 0x3p-11f, 0x1p-25f, 0x3p-25f, 0x1.ffep-15f, 0x1.ffep0f, -65_519.996f, -0f
    };
    createItems("halfvec");
    copy(CopyTarget.of("item"), ties);
    assertThat(
            db.sql("select embedding::text = $1::halfvec::text from item", ties)
                .one(boolean.class)
                .join())
        .isTrue();
    assertThatThrownBy(() -> copy(CopyTarget.of("item"), new float[] {65_520}))
        .hasMessageContainingAll("embedding", "65504");
  }

  @Test
  void copyAndCachedResultsAreBinary() {
    createItems("vector");
    float[] sent = new float[1000];
    Arrays.fill(sent, 0.12345678f);
    try (Relay relay = Relay.to(server.host(), server.port(), Duration.ZERO);
        Database relayed = builder().url(server.url(relay.port())).build()) {
      Query query = relayed.sql("select * from item");
      query.count().join();
      long before = relay.requestBytes();
      relayed.copyIn("item", Item.class, Collections.nCopies(10, new Item(1, sent))).join();
      assertThat(relay.requestBytes() - before).isBetween(40_000L, 45_000L);
      before = relay.replyBytes();
      assertThat(query.list(Item.class).join()).extracting(Item::embedding).containsOnly(sent);
      assertThat(relay.replyBytes() - before).isBetween(40_000L, 45_000L);
    }
  }

  @ParameterizedTest
  @FieldSource("TYPES")
  void copyTakesTextNumbersAndSparseVectors(String type) {
    createItems(type);
    String text = type.equals("sparsevec") ? " {3: -2e0, 1:.5, 2:0} / 3" : " [.5, 0 ,-2e0] ";
    for (Object each :
        List.of(
            text,
            new double[] {0.5, 0, -2},
            List.of(0.5f, 0, -2L),
            SparseVector.of(3, new int[] {2, 0}, new float[] {-2, 0.5f}))) {
      copy(CopyTarget.of("item"), each);
    }
    assertThat(db.sql("select embedding from item").list(float[].class).join())
        .hasSize(4)
        .containsOnly(new float[] {0.5f, 0, -2});
    assertThatThrownBy(() -> copy(CopyTarget.of("item"), text.replace(".5", "5f")))
        .hasMessageContaining("not a valid " + type);
    assertThatThrownBy(() -> copy(CopyTarget.of("item"), List.of("a")))
        .hasMessageContaining("float[]");
  }

  @Test
  void tooManyDimensionsAreRefused() {
    createItems("vector");
    assertThatThrownBy(() -> copy(CopyTarget.of("item"), new float[65_537]))
        .hasMessageContainingAll("65537", "16000");
  }

  @Test
  void hugeSparseVectorIsNeverExpanded() {
    SparseVector huge = SparseVector.of(1_000_000_000, new int[] {999_999_999}, new float[] {2});
    for (int execution = 0; execution < 2; execution++) {
      Row row = db.sql("select $1::sparsevec, $1::sparsevec::text", huge).one(Row.class).join();
      assertThat(row.get(0, SparseVector.class)).isEqualTo(huge);
      assertThat(row.get(1)).isEqualTo("{1000000000:2}/1000000000");
    }
  }

  @Test
  void sparseVectorChecksItsIndexes() {
    for (int[] indexes : new int[][] {{1, 1}, {-1, 0}, {0, 3}, {0}}) {
      assertThatThrownBy(() -> SparseVector.of(3, indexes, new float[] {1, 2}))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void codecOfTheApplicationsStillGetsTheText() {
    record Text(String text) {}
    try (Database own = builder().codec("vector", Text.class, Text::new, Text::text).build()) {
      for (int execution = 0; execution < 2; execution++) {
        Row row = own.sql("select $1::vector + $1", new Text("[1, 2]")).one(Row.class).join();
        assertThat(row.get(0, Text.class)).isEqualTo(new Text("[2,4]"));
      }
    }
  }
}
