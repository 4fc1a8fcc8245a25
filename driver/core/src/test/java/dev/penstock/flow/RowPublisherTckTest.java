package dev.penstock.flow;

import dev.penstock.testkit.PostgresServer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class RowPublisherTckTest {
  @AutoClose
  private final DataSource dataSource =
      DataSourceFactory.newFactory("dev.penstock.PenstockDataSourceFactory")
          .builder()
          .url(PostgresServer.shared().url())
          .build();

  private final Queue<Session> sessions = new ConcurrentLinkedQueue<>();

  @TestFactory
  Stream<DynamicTest> rowPublishersFollowTheFlowRules() {
    return new PublisherRules<>(sql -> new QueryPublisher(this::openSession, sql), this::abortAll)
        .tests();
  }

  private Session openSession() {
    Session session = dataSource.getSession();
    sessions.add(session);
    return session;
  }

  // Rules leave streams without demand, and one cancels a stream of two billion rows.
  private void abortAll() {
    sessions.forEach(Session::abort);
    sessions.clear();
  }
}
