package dev.penstock.benchmarks.fdw;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Contender;
import dev.penstock.benchmarks.Entry;
import dev.penstock.benchmarks.Pace;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.Contenders;
import dev.penstock.testkit.ServerOptions;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** pgbench's work on its tables themselves and through postgres_fdw, by pgbench and by Penstock. */
public final class FdwSuite implements Suite {
  private static final Contender PGBENCH = Contender.reference("pgbench");
  private static final Contender PGBENCH_PREPARED = Contender.reference("pgbench-prepared");
  private static final Contender PIPELINED = Contender.penstock("penstock-pipelined");
  private static final List<Work> WORKS =
      List.of(new Work(false, 1), new Work(false, 5), new Work(true, 1), new Work(true, 5));

  private @Nullable Site site;

  @Override
  public String name() {
    return "fdw";
  }

  @Override
  public List<Case> cases(Size size) {
    var cases = new ArrayList<Case>();
    for (Work work : WORKS) {
      for (Target target : Target.values()) {
        if (!work.writes() || target.isUpdatable()) {
          cases.add(newCase(target, work, size));
        }
      }
    }
    return cases;
  }

  /** Each of pgbench's turns starts on new connections, so turns are few and long. */
  @Override
  public Pace pace(Size size) {
    return new Pace(
        Pace.of(size).warmUp(),
        Duration.ofMillis(size.pick(1, 200, 350, 2000)),
        size.pick(1, 3, 5, 10));
  }

  @Override
  public void setUp(Stage stage) throws Exception {
    Optional<Path> pgbench = Pgbench.find(stage.project());
    site = new Site(newBank(stage), newBank(stage), pgbench, stage.folder());
    for (Target target : Target.values()) {
      target.create(site().first.server(), bank(target).server().address());
    }
    if (pgbench.isPresent()) {
      String version = Pgbench.version(pgbench.get());
      stage.version(PGBENCH.name(), version);
      stage.version(PGBENCH_PREPARED.name(), version);
    }
  }

  private Case newCase(Target target, Work work, Size size) {
    Case row =
        new Case(
                work.name() + "-" + target,
                "transactions",
                List.of(
                    pgbench(PGBENCH, target, work, size),
                    pgbench(PGBENCH_PREPARED, target, work, size),
                    Contenders.PENSTOCK.inJvm(
                        (at, setting) -> new PenstockBench(at, work, scale(size), false)),
                    PIPELINED.inJvm(
                        (at, setting) -> new PenstockBench(at, work, scale(size), true))))
            .factor("target", target)
            .factor("work", work.kind())
            .factor("connections", work.connections())
            .inGroup(work.name())
            .at(() -> target.address(site().first.server()));
    return work.writes()
        ? row.checkedBy(turn -> bank(target).audit(turn)).resetBy(() -> bank(target).reset())
        : row;
  }

  private Entry pgbench(Contender contender, Target target, Work work, Size size) {
    return contender.asProcess(
        (at, setting) -> {
          Path program =
              site()
                  .pgbench
                  .orElseThrow(() -> Problem.unavailable("run scripts/with-tools pgbench"));
          var runner =
              new Pgbench(program, at, work, contender.equals(PGBENCH_PREPARED), site().scratch);
          if (size != Size.TINY) {
            // It learns how many transactions make a turn.
            runner.turn(Duration.ZERO);
            if (work.writes()) {
              bank(target).reset();
            }
          }
          return runner;
        });
  }

  private static int scale(Size size) {
    return size.pick(1, 2, 5, 100);
  }

  private static Bank newBank(Stage stage) throws SQLException {
    Server server =
        stage.server(
            new ServerOptions()
                .settings(Map.of("default_transaction_isolation", "repeatable read")));
    var bank = new Bank(server, scale(stage.size()));
    bank.create();
    return bank;
  }

  private Bank bank(Target target) {
    return target.isExternal() ? site().second : site().first;
  }

  private Site site() {
    return Objects.requireNonNull(site, "The suite has not been set up");
  }

  private record Site(Bank first, Bank second, Optional<Path> pgbench, Path scratch) {}
}
