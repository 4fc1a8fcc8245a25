package dev.penstock.pgadba;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.PostgresServer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.ParameterizedRowOperation;
import jdk.incubator.sql2.PrimitiveOperation;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.AfterEach;
import org.postgresql.adba.PgDataSourceFactory;

/** Opens sessions as a program for pgAdba would, and closes them after each test. */
abstract class Fixture {
  static final PostgresServer SERVER = PostgresServer.shared();
  static final String URL = url(SERVER);

  private final Deque<DataSource> opened = new ArrayDeque<>();

  @AfterEach
  void close() {
    opened.forEach(DataSource::close);
  }

  static String url(PostgresServer server) {
    return "jdbc:postgresql://%s:%d/%s".formatted(server.host(), server.port(), server.database());
  }

  static DataSource.Builder builder(PostgresServer server) {
    return new PgDataSourceFactory().builder().username(server.user()).password(server.password());
  }

  static DataSource.Builder builder() {
    return builder(SERVER).url(URL);
  }

  DataSource open(DataSource.Builder builder) {
    opened.push(builder.build());
    return opened.peek();
  }

  Session session() {
    return open(builder()).getSession();
  }

  static <T> CompletableFuture<T> submit(PrimitiveOperation<T> operation) {
    return operation.submit().getCompletionStage().toCompletableFuture().orTimeout(20, SECONDS);
  }

  static <T> T await(PrimitiveOperation<T> operation) {
    return submit(operation).join();
  }

  /** The first column of each row. */
  @SuppressWarnings("unchecked")
  static <T> List<T> all(ParameterizedRowOperation<Object> query, Class<T> type) {
    return (List<T>)
        await(query.collect(Collectors.mapping(row -> row.at(1).get(type), Collectors.toList())));
  }

  static <T> T one(ParameterizedRowOperation<Object> query, Class<T> type) {
    List<T> rows = all(query, type);
    assertThat(rows).hasSize(1);
    return rows.get(0);
  }

  static String text(Session session, String sql) {
    return one(session.rowOperation(sql), String.class);
  }
}
