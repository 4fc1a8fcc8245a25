package dev.penstock.contract;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.submit;
import static jdk.incubator.sql2.Session.Lifecycle.CLOSED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SessionProperty;
import jdk.incubator.sql2.Submission;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test an attached session on a clean database, and closes what the test opens. */
@Timeout(30)
abstract class Fixture {
  static final String FACTORY = "dev.penstock.PenstockDataSourceFactory";
  static final PostgresServer server = PostgresServer.shared();
  static final Observer observer = Observer.SHARED;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  DataSource dataSource;
  Session session;

  @BeforeEach
  @Timeout(30)
  void connect() {
    observer.reset();
    dataSource = open(builder());
    session = attached(dataSource);
  }

  @AfterEach
  @Timeout(30)
  void closeWhatWasOpened() throws Exception {
    observer.openGate();
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }

  <T extends AutoCloseable> T closeAfterTest(T resource) {
    opened.push(resource);
    return resource;
  }

  static String address(int port) {
    return server.host() + ":" + port + "/" + Observer.DATABASE;
  }

  static DataSource.Builder blankBuilder() {
    return DataSourceFactory.newFactory(FACTORY).builder();
  }

  static DataSource.Builder builder() {
    return builder(server.port());
  }

  static DataSource.Builder builder(int port) {
    return blankBuilder()
        .url("jdbc:postgresql://" + address(port))
        .username(server.user())
        .password(server.password());
  }

  DataSource open(DataSource.Builder builder) {
    return closeAfterTest(builder.build());
  }

  Relay relay(Duration roundTrip) {
    return closeAfterTest(Relay.to(server.host(), server.port(), roundTrip));
  }

  /** Assigns a setting for the connections that the rest of this test opens. */
  void setDatabaseDefault(String assignment) {
    observer.run("alter database " + Observer.DATABASE + " set " + assignment);
    closeAfterTest(() -> observer.run("alter database " + Observer.DATABASE + " reset all"));
  }

  /** Submits what {@link Session#attach()} does, and returns the attach operation's stage. */
  static CompletableFuture<Void> attach(Session session) {
    session.submit();
    return submit(session.attachOperation());
  }

  static Session attached(DataSource dataSource) {
    Session session = dataSource.builder().build();
    await(attach(session));
    return session;
  }

  Session attached(DataSource.Builder builder) {
    return attached(open(builder));
  }

  Session sessionWith(SessionProperty property, Object value) {
    return attached(builder().sessionProperty(property, value));
  }

  Session newSession() {
    return dataSource.builder().build();
  }

  /** Returns a statement that is running on the server, and will until the gate opens. */
  static Submission<Object> holdAtGate(OperationGroup<Object, ?> group) {
    observer.closeGate();
    Submission<Object> held = group.operation(WAIT_AT_GATE).submit();
    observer.awaitWaitingAtGate(1);
    return held;
  }

  /** Asserts that the session still answers, and with the right answer. */
  static void assertUsable(Session session) {
    assertThat(await(value(session, "select 'usable'"))).isEqualTo("usable");
  }

  static void awaitClosed(Session session) {
    eventually(() -> assertThat(session.getSessionLifecycle()).isEqualTo(CLOSED));
  }

  static Set<Thread> driverThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("penstock-"))
        .collect(Collectors.toCollection(HashSet::new));
  }

  static Set<Thread> driverThreadsBeyond(Set<Thread> known) {
    Set<Thread> threads = driverThreads();
    threads.removeAll(known);
    return threads;
  }
}
