package dev.penstock.benchmarks.workloads;

import static dev.penstock.benchmarks.client.Contenders.PENSTOCK;
import static dev.penstock.benchmarks.client.Contenders.PGJDBC;
import static dev.penstock.benchmarks.client.Contenders.R2DBC;
import static dev.penstock.benchmarks.client.Contenders.VERTX;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Contender;
import dev.penstock.benchmarks.Entry;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.testkit.ServerOptions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** PG2's ten benchmarks, in its order: three reads, two inserts, four COPYs and the pool. */
public final class WorkloadsSuite implements Suite {
  /** So many short operations run between two looks at the clock. */
  private static final int ROUND = 100;

  private @Nullable Schema schema;

  @Override
  public String name() {
    return "workloads";
  }

  @Override
  public List<Case> cases(Size size) {
    int read = rowsToRead(size);
    int copied = rowsToCopy(size);
    String series = "select x from generate_series(1, " + read + ") s(x)";
    return List.of(
        read("read-series", read, Integer::valueOf, tasks -> tasks.integers(series)),
        read("read-mixed", read, Mixed::numbered, Tasks::mixed),
        read("read-json", read, Point::numbered, Tasks::points),
        insert("insert", Tasks::insert),
        insert("insert-in-transaction", Tasks::insertInTransaction),
        copyIn("copy-in-file", copied, (tasks, setting) -> Runners.copyingFile(copied, tasks)),
        copyItems("copy-in-csv", copied, CopyFormat.CSV),
        copyItems("copy-in-binary", copied, CopyFormat.BINARY),
        copyOut(copied),
        // Only Penstock's pool promises a connection without its last user's state.
        oneByOne("pool", "borrowings", (tasks, unused) -> tasks.borrow()).unranked());
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    Size size = stage.size();
    schema =
        new Schema(
            stage.server(new ServerOptions()).connection(), rowsToRead(size), rowsToCopy(size));
  }

  private static int rowsToRead(Size size) {
    return size.pick(200, 10_000, 50_000, 50_000);
  }

  private static int rowsToCopy(Size size) {
    return size.pick(2500, 50_000, 200_000, 1_000_000);
  }

  private static <T> Case read(String name, int rows, IntFunction<T> numbered, Read<T> read) {
    Job<Tasks> job = (tasks, setting) -> Runners.reading(rows, numbered, () -> read.from(tasks));
    return new Case(
        name,
        "rows",
        List.of(
            enter(PENSTOCK, PenstockTasks::new, job),
            PGJDBC.inJvm(
                (address, setting) ->
                    job.open(new JdbcTasks(address, setting.equals("cursor")), setting),
                "plain",
                "cursor"),
            enter(VERTX, VertxTasks::new, job),
            enter(R2DBC, R2dbcTasks::new, job)));
  }

  private Case insert(String name, ShortTask insert) {
    return storing(ROUND, oneByOne(name, "rows", insert));
  }

  private static Case oneByOne(String name, String unit, ShortTask task) {
    Job<Tasks> job =
        (tasks, setting) -> {
          List<Item> items = Item.first(ROUND);
          OneByOne way = OneByOne.valueOf(setting.toUpperCase(Locale.ROOT));
          return Runners.oneByOne(ROUND, way, index -> task.start(tasks, items.get(index)));
        };
    return new Case(
        name,
        unit,
        List.of(
            enter(PENSTOCK, PenstockTasks::new, job, "waiting", "chained"),
            enter(PGJDBC, JdbcTasks::new, job, "waiting"),
            enter(VERTX, VertxTasks::new, job, "waiting", "chained"),
            enter(R2DBC, R2dbcTasks::new, job, "waiting", "chained")));
  }

  private Case copyItems(String name, int rows, CopyFormat format) {
    return copyIn(name, rows, (tasks, setting) -> Runners.copyingItems(rows, format, tasks));
  }

  private Case copyIn(String name, int rows, Job<Tasks.CopyingIn> job) {
    List<Entry> entries =
        List.of(
            enter(PENSTOCK, PenstockTasks::new, job),
            enter(PGJDBC, JdbcTasks::new, job),
            lacking(VERTX, "COPY"),
            enter(R2DBC, R2dbcTasks::new, job));
    return storing(rows, new Case(name, "rows", entries));
  }

  private static Case copyOut(int rows) {
    Job<Tasks.CopyingOut> job = (tasks, setting) -> Runners.copyingOut(rows, tasks::copyOut);
    return new Case(
        "copy-out",
        "rows",
        List.of(
            enter(PENSTOCK, PenstockTasks::new, job),
            enter(PGJDBC, JdbcTasks::new, job),
            lacking(VERTX, "COPY"),
            lacking(R2DBC, "COPY TO STDOUT")));
  }

  private Case storing(int rows, Case row) {
    return row.checkedBy(turn -> schema().verifyItems(rows, turn.units()))
        .resetBy(() -> schema().clearItems());
  }

  private static <T extends Tasks> Entry enter(
      Contender contender, Function<Address, T> connect, Job<T> job, String... settings) {
    return contender.inJvm(
        (address, setting) -> job.open(connect.apply(address), setting), settings);
  }

  /** The results say why it is missing. It takes no share of its JVM's warm-up. */
  private static Entry lacking(Contender contender, String feature) {
    return contender.asProcess(
        (address, setting) -> {
          throw Problem.unavailable("it has no " + feature);
        });
  }

  private Schema schema() {
    return Objects.requireNonNull(schema, "The suite has not been set up");
  }

  /** A case's work, for any driver that can do it. */
  private interface Job<T extends Tasks> {
    Runner runner(T tasks, String setting) throws IOException;

    default Runner open(T tasks, String setting) throws IOException {
      return Runners.closing(tasks, runner(tasks, setting));
    }
  }

  private interface Read<T> {
    List<T> from(Tasks tasks) throws SQLException;
  }

  private interface ShortTask {
    CompletableFuture<?> start(Tasks tasks, Item item) throws SQLException;
  }
}
