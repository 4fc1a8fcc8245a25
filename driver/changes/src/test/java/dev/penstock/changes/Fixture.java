package dev.penstock.changes;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** An empty database on a server with logical decoding, and a feed that is yet to be created. */
@Timeout(120)
public abstract class Fixture {
  public static final Map<String, String> LOGICAL =
      Map.of("wal_level", "logical", "wal_writer_delay", "10ms", "autovacuum", "off");
  static final String FRUIT = "create table fruit (id int primary key, name text)";

  private static PostgresServer shared;

  record Fruit(int id, String name) {}

  protected PostgresServer server;
  protected Database db;
  protected ChangeFeed feed;
  private final List<AutoCloseable> resources = new ArrayList<>();

  @BeforeEach
  void connect() {
    if (shared == null) {
      shared = PostgresServer.start(LOGICAL);
    }
    use(shared);
    run("drop publication if exists feed; drop schema public cascade; create schema public");
  }

  @AfterEach
  void cleanUp() throws Exception {
    Collections.reverse(resources);
    for (AutoCloseable resource : resources) {
      resource.close();
    }
    try (Database admin = Penstock.connect(shared.url())) {
      String drop = "select pg_drop_replication_slot(slot_name) from pg_replication_slots";
      await(() -> admin.script(drop).handle((done, failure) -> failure == null).join());
    }
  }

  /** Moves the test to another server. */
  void use(PostgresServer other) {
    server = other;
    db = own(Penstock.connect(other.url()));
    feed = ChangeFeed.of(db, "feed");
  }

  <T extends AutoCloseable> T own(T resource) {
    resources.add(resource);
    return resource;
  }

  Relay relay() {
    return own(Relay.to(server.host(), server.port(), Duration.ZERO));
  }

  /** The same feed, by another way. */
  ChangeFeed feedAt(String url) {
    return ChangeFeed.of(own(Penstock.connect(url)), "feed");
  }

  protected void run(String sql) {
    db.script(sql).join();
  }

  long number(String sql) {
    return db.sql(sql).one(Long.class).join();
  }

  int version() {
    return (int) number("select current_setting('server_version_num')::int / 10000");
  }

  protected void create(String ddl, String... tables) {
    run(ddl);
    feed.createPublication(tables).join();
    feed.createSlot().join();
  }

  void insert(int from, int to) {
    run("insert into fruit select n, 'f' from generate_series(%s, %s) n".formatted(from, to));
  }

  void killWalSenders() {
    run("select pg_terminate_backend(active_pid) from pg_replication_slots where active");
  }

  long confirmed() {
    return number("select confirmed_flush_lsn - '0/0' from pg_replication_slots");
  }

  long endOfLog() {
    return number("select pg_current_wal_flush_lsn() - '0/0'");
  }

  Recorder follow() {
    return follow(feed, null);
  }

  Recorder follow(ChangeFeed followed, ChangePosition after) {
    var recorder = new Recorder();
    recorder.stream = own(followed.follow(after, recorder));
    return recorder;
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + SECONDS.toNanos(60);
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("the time left to wait").isPositive();
      LockSupport.parkNanos(5_000_000);
    }
  }

  static PenstockException failure(CompletableFuture<?> future, String sqlState) {
    Throwable thrown = catchThrowable(() -> future.get(60, SECONDS));
    assertThat(thrown).hasCauseInstanceOf(PenstockException.class);
    var failure = (PenstockException) thrown.getCause();
    assertThat(failure.getSqlState()).as(failure.getMessage()).isEqualTo(sqlState);
    return failure;
  }

  /** The statement that an error ends with. */
  static String cureIn(PenstockException failure) {
    return failure.getMessage().replaceFirst("(?s).*[Rr]un: ", "");
  }

  static String describe(Change change) {
    if (change instanceof Change.Insert insert) {
      return "insert " + insert.table().name() + " " + insert.row().as(Map.class);
    } else if (change instanceof Change.Update update) {
      return "update " + update.old().as(Map.class) + " to " + update.row().as(Map.class);
    } else if (change instanceof Change.Delete delete) {
      return "delete " + delete.old().as(Map.class);
    } else if (change instanceof Change.Truncate truncate) {
      return "truncate " + truncate.tables();
    }
    var message = (Change.Message) change;
    return "message %s %s %s"
        .formatted(message.prefix(), message.text(), message.isTransactional());
  }
}
