package dev.penstock.benchmarks.pool;

import static dev.penstock.benchmarks.pool.Callers.BURSTS;
import static dev.penstock.benchmarks.pool.Callers.CALLBACKS;
import static dev.penstock.benchmarks.pool.Callers.THREADS;
import static dev.penstock.benchmarks.pool.Callers.VIRTUAL_THREADS;
import static dev.penstock.benchmarks.pool.VertxPoolClient.ON_ALL_CORES;
import static dev.penstock.benchmarks.pool.VertxPoolClient.PIPELINED;
import static dev.penstock.benchmarks.pool.VertxPoolClient.POOL;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Contender;
import dev.penstock.benchmarks.Entry;
import dev.penstock.benchmarks.Pace;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.Contenders;
import dev.penstock.testkit.ServerOptions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@code Database} against other drivers' pools, with equal sizes and equal callers. */
public final class PoolSuite implements Suite {
  private static final Duration FAR = Duration.ofMillis(2);
  private static final int FIRST_JAVA_WITH_VIRTUAL_THREADS = 21;

  /**
   * HikariCP would else test each connection after it sat out the others' turns, and fill its pool
   * during one.
   */
  private static final Contender HIKARI =
      Contender.peer("hikari", "HikariCP")
          .jvmOptions(
              "-Dcom.zaxxer.hikari.aliveBypassWindowMs=3600000",
              "-Dcom.zaxxer.hikari.blockUntilFilled=true");

  private @Nullable Schema schema;

  @Override
  public String name() {
    return "pool";
  }

  @Override
  public List<Case> cases(Size size) {
    var cases = new ArrayList<Case>();
    for (Load load : loads()) {
      Case row = caseOf(size == Size.TINY ? load.tiny() : load);
      cases.add(load.hasLongTurns() ? row.turns(size.pick(1, 2, 3, 11)) : row);
    }
    return cases;
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    // All contenders keep their pools open during a case, one for each setting.
    var options =
        new ServerOptions()
            .settings(Map.of("fsync", "on", "full_page_writes", "on", "max_connections", "500"))
            .hba("host all app,app_delayed 127.0.0.1/32 trust");
    schema = new Schema(stage.server(options));
  }

  /** Longer turns than usual, since each ends by waiting for hundreds of callers. */
  @Override
  public Pace pace(Size size) {
    return new Pace(
        Pace.of(size).warmUp(),
        Duration.ofMillis(size.pick(1, 80, 160, 1000)),
        size.pick(1, 3, 7, 21));
  }

  private static List<Load> loads() {
    var loads =
        new ArrayList<Load>(
            List.of(
                new Load("read", Work.READ, THREADS, 64, 10),
                new Load("read-far", Work.READ, THREADS, 200, 10),
                new Load("read-async", Work.READ, CALLBACKS, 64, 10),
                new Load("tenant-far", Work.TENANT_READ, THREADS, 200, 10),
                new Load("mixed", Work.MIXED_READ, THREADS, 64, 10),
                new Load("insert", Work.INSERT, THREADS, 64, 32),
                new Load("transaction", Work.TRANSACTION, THREADS, 16, 10),
                new Load("transaction-far", Work.TRANSACTION, THREADS, 64, 10),
                new Load("transaction-async", Work.TRANSACTION, CALLBACKS, 16, 10),
                new Load("transaction-async-far", Work.TRANSACTION, CALLBACKS, 64, 10),
                new Load("burst-slow-10", Work.SLOW_READ, BURSTS, 40, 10),
                new Load("burst-slow-40", Work.SLOW_READ, BURSTS, 40, 40),
                new Load("burst-insert-10", Work.INSERT, BURSTS, 1000, 10),
                new Load("burst-insert-50", Work.INSERT, BURSTS, 1000, 50),
                new Load("burst-mixed", Work.MIXED_READ, BURSTS, 1000, 10)));
    if (Runtime.version().feature() >= FIRST_JAVA_WITH_VIRTUAL_THREADS) {
      loads.add(new Load("virtual-read", Work.READ, VIRTUAL_THREADS, 10_000, 10));
      loads.add(new Load("virtual-transaction", Work.TRANSACTION, VIRTUAL_THREADS, 10_000, 10));
    }
    return loads;
  }

  private Case caseOf(Load load) {
    Work work = load.work();
    Case row =
        new Case(
                load.name(),
                work == Work.TRANSACTION ? "transactions" : "statements",
                entries(load))
            .factor(load.callers().name().toLowerCase(Locale.ROOT), load.count())
            .factor("pool", load.poolSize())
            .at(() -> schema().addressFor(work))
            .delayed(load.name().endsWith("-far") ? FAR : Duration.ZERO);
    return work.stores()
        ? row.checkedBy(turn -> schema().verifyEntries(turn.units()))
            .resetBy(() -> schema().clearEntries())
        : row;
  }

  private static List<Entry> entries(Load load) {
    Work work = load.work();
    int size = load.poolSize();
    return List.of(
        Contenders.PENSTOCK.inJvm((at, setting) -> load.on(new PenstockClient(at, work, size))),
        HIKARI.inJvm(
            (at, setting) -> load.on(new HikariClient(at, work, size, setting)),
            load.callers() == VIRTUAL_THREADS
                ? new String[] {"plain", HikariClient.SEMAPHORE}
                : new String[0]),
        Contenders.VERTX.inJvm(
            (at, setting) -> load.on(new VertxPoolClient(at, work, size, setting)),
            vertxSettings(work)),
        Contenders.R2DBC.inJvm(
            (at, setting) -> load.on(new R2dbcPoolClient(at, work, size, setting)),
            R2dbcPoolClient.ONE_LOOP,
            R2dbcPoolClient.ALL_CORES));
  }

  /** The pipelined client lends no connection, and holds statements up behind a slow one. */
  private static String[] vertxSettings(Work work) {
    return switch (work) {
      case READ -> new String[] {PIPELINED, PIPELINED + ON_ALL_CORES};
      case INSERT -> new String[] {POOL, POOL + ON_ALL_CORES, PIPELINED};
      default -> new String[] {POOL, POOL + ON_ALL_CORES};
    };
  }

  private Schema schema() {
    return Objects.requireNonNull(schema, "The suite has not been set up");
  }

  private record Load(String name, Work work, Callers callers, int count, int poolSize) {
    /** Even its shortest turn takes about a second. */
    boolean hasLongTurns() {
      return work == Work.SLOW_READ || (work == Work.TRANSACTION && callers == VIRTUAL_THREADS);
    }

    Load tiny() {
      return new Load(name, work, callers, 3, work == Work.SLOW_READ ? 3 : 2);
    }

    PoolRunner on(PooledClient client) {
      return new PoolRunner(client, work, callers, count);
    }
  }
}
