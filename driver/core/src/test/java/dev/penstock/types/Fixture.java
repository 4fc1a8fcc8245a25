package dev.penstock.types;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.Row;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.PostgresServer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * Gives each test one connection and an empty schema {@code public}. The extensions, and the types
 * that no test changes, are in the schema {@code fixed}.
 */
@Timeout(60)
abstract class Fixture {
  static final PostgresServer server = PostgresServer.shared();
  static final String URL = createDatabase();
  private static int statements;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  Database db;

  private static String createDatabase() {
    try (Database admin = Penstock.connect(server.url())) {
      admin.sql("create database types").count().join();
      admin.script("alter database types set search_path = public, fixed").join();
    }
    String url = server.url().replaceFirst("/[^/]*$", "/types");
    try (Database owner = Penstock.connect(url)) {
      owner
          .script(
              """
              create schema fixed;
              set local search_path = fixed;
              create extension hstore;
              create extension citext;
              create type mood as enum ('sad', 'glad', 'so "so", {really}', 'NULL', '');
              """
                  + Kind.ALL.stream().map(Kind::containers).distinct().collect(joining()))
          .join();
    }
    return url;
  }

  @BeforeEach
  void connect() {
    db = open(builder());
    run("drop schema public cascade; create schema public");
  }

  @AfterEach
  void closeWhatWasOpened() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  static Database.Builder builder() {
    return Penstock.builder().url(URL).maxConnections(1);
  }

  Database open(Database.Builder builder) {
    return closeAfterTest(builder.build());
  }

  <T extends AutoCloseable> T closeAfterTest(T resource) {
    opened.push(resource);
    return resource;
  }

  void run(String script) {
    db.script(script).join();
  }

  /** Runs a script on another connection, of which {@link #db} hears nothing. */
  static void runElsewhere(String script) {
    try (Database other = Penstock.connect(URL)) {
      other.script(script).join();
    }
  }

  <T> T one(Class<T> type, String sql, Object... arguments) {
    return db.sql(sql, arguments).one(type).join();
  }

  /**
   * The row of a statement's first execution, which is text, and of its second, which is binary.
   */
  List<Row> textAndBinary(String sql, Object... arguments) {
    Query query = db.sql(sql + " -- " + statements++, arguments);
    return List.of(query.one(Row.class).join(), query.one(Row.class).join());
  }

  /** Asserts what an expression reads as, from text and from binary. */
  void assertReads(String expression, Class<?> type, Object expected) {
    for (Row row : textAndBinary("select " + expression)) {
      assertThat((Object) row.get(0, type)).as(expression).isEqualTo(expected);
    }
  }

  /** Asserts that the server takes an argument for the same value as an expression. */
  void assertSends(String type, Object argument, String expression) {
    roundTrip(type, expression, argument, row -> null, null);
  }

  /** Asserts that a value is sent as the expression, and that the expression reads as the value. */
  void roundTrip(String type, String expression, Class<?> readAs, Object value) {
    roundTrip(type, expression, value, row -> row.get(0, readAs), value);
  }

  /** The server compares texts, since some types have no equality and others a lenient one. */
  void roundTrip(
      String type, String expression, Object argument, Function<Row, ?> reader, Object expected) {
    String sql = "select (%s)::%s, (%1$s)::%2$s::text, $1::%2$s::text".formatted(expression, type);
    assertAll(
        "%s %.300s".formatted(type, expression),
        () -> {
          List<Row> rows = textAndBinary(sql, new Object[] {argument});
          assertThat((Object) reader.apply(rows.get(0))).as("from text").isEqualTo(expected);
          assertThat((Object) reader.apply(rows.get(1))).as("from binary").isEqualTo(expected);
          for (Row row : rows) {
            assertThat(row.get(2)).as("as the server got it").isEqualTo(row.get(1));
          }
        });
  }

  /** Asserts that neither text nor binary reads as a class, and that the error names the column. */
  void assertUnreadable(String expression, Class<?> type, String... words) {
    for (Row row : textAndBinary("select " + expression + " as culprit")) {
      assertThatThrownBy(() -> row.get(0, type), "%s as %s", expression, type.getSimpleName())
          .isInstanceOf(PenstockException.class)
          .hasMessageContaining("culprit")
          .satisfies(error -> Stream.of(words).forEach(assertThat(error)::hasMessageContaining));
    }
  }

  /** Asserts that the driver refuses an argument, names its parameter, and stays usable. */
  void assertUnsendable(String type, Object argument, String... words) {
    for (int execution = 0; execution < 2; execution++) {
      assertFails(() -> one(String.class, "select $1::int, $2::" + type + "::text", 1, argument))
          .as("%s as %s", argument, type)
          .hasMessageContaining("$2")
          .satisfies(error -> Stream.of(words).forEach(assertThat(error)::hasMessageContaining));
    }
    assertThat(one(int.class, "select 1")).isOne();
  }

  /** What a call throws or its future fails with. */
  static AbstractThrowableAssert<?, Throwable> assertFails(ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    return assertThat(thrown instanceof CompletionException ? thrown.getCause() : thrown);
  }

  static String quote(String literal) {
    return "'" + literal.replace("'", "''") + "'";
  }
}
