package dev.penstock.differential;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.contract.Observer;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Runs random concurrent programs on a plain pool and on a Database, which must end them too, with
 * the same outcomes and the same rows stored. {@code -Ddifferential.seeds=N} runs N programs, from
 * {@code -Ddifferential.firstSeed} on. A seed fixes the program but not its races.
 */
class DifferentialTest {
  private static final long FIRST_SEED = Long.getLong("differential.firstSeed", 1);
  private static final long SEEDS = Long.getLong("differential.seeds", 20);

  /** Less than the wait for a connection, whose failure would end a deadlock. */
  private static final int PATIENCE_SECONDS = 20;

  private static final String ROLE = "differential";
  private static final PostgresServer server = PostgresServer.shared();
  private static final Observer observer = Observer.SHARED;

  /** Further from the server, more statements go together. */
  @AutoClose
  private final Relay relay = Relay.to(server.host(), server.port(), Duration.ofMillis(3));

  @Test
  void whateverEndsOnAPlainPoolEndsAlike() throws Exception {
    observer.run("create role " + ROLE + " superuser login");
    server.authenticate(ROLE, "trust");
    int sharedWrites = 0;
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      Program program = Program.random(seed);
      String name = "Seed %s, on %s".formatted(seed, program);
      String plainUrl = "jdbc:" + url(server.port()) + "&sslmode=disable";
      String url = url(program.isFar() ? relay.port() : server.port());

      List<Object> expected = run(name, program, () -> new PlainPool(plainUrl, program.poolSize()));
      List<Object> actual = run(name, program, () -> new PenstockPool(url, program.poolSize()));

      assertThat(actual).as(name).containsExactlyElementsOf(expected);
      sharedWrites += observer.run("select id from ledger where shared and id > 0").size();
    }
    assertThat(sharedWrites).as("writes that shared a connection").isPositive();
  }

  private static String url(int port) {
    return "postgresql://%s:%s/%s?user=%s".formatted(server.host(), port, Observer.DATABASE, ROLE);
  }

  /** Returns the outcome of each step, and then what the tables hold. */
  private static List<Object> run(String name, Program program, Supplier<Contender> opener)
      throws Exception {
    observer.reset();
    observer.run(Schema.CREATE);
    try (Contender pool = opener.get()) {
      var mayEnd = new CompletableFuture<Void>();
      try {
        var all = new ArrayList<CompletableFuture<?>>();
        for (Program.Holder holder : program.holders()) {
          all.add(hold(pool, holder.lock().sql, mayEnd.thenApply(none -> holder.commits())));
        }
        List<CompletableFuture<String>> steps = startAsABacklog(pool, program);
        all.addAll(steps);
        allOf(program.awaited().stream().map(steps::get).toArray(CompletableFuture<?>[]::new))
            .thenCompose(
                none ->
                    program.readsLate()
                        ? pool.start(Step.of(Schema.DIVIDE, 1))
                        : completedFuture(""))
            .thenRun(() -> mayEnd.complete(null));
        try {
          allOf(all.toArray(CompletableFuture<?>[]::new)).get(PATIENCE_SECONDS, SECONDS);
        } catch (TimeoutException e) {
          var open = IntStream.range(0, steps.size()).filter(i -> !steps.get(i).isDone()).boxed();
          throw new AssertionError(
              "%s never ended steps %s. %s"
                  .formatted(pool.getClass().getSimpleName(), open.toList(), name),
              e);
        }
        eventually(() -> assertThat(observer.backends("state <> 'idle'")).as(name).isEmpty());
        var results = new ArrayList<Object>();
        IntStream.range(0, steps.size()).forEach(i -> results.add(i + ": " + steps.get(i).join()));
        results.addAll(observer.run(Schema.CONTENTS));
        return results;
      } finally {
        // Closing waits for all work, which a failed program may have left blocked.
        mayEnd.complete(null);
        observer.backends("state <> 'idle'").forEach(observer::terminate);
      }
    }
  }

  /** The free connections are taken until all steps have queued. */
  private static List<CompletableFuture<String>> startAsABacklog(Contender pool, Program program) {
    var queued = new CompletableFuture<Boolean>();
    for (int i = program.holders().size(); i < program.poolSize(); i++) {
      hold(pool, "select 1", queued);
    }
    List<CompletableFuture<String>> steps = program.steps().stream().map(pool::start).toList();
    queued.complete(true);
    return steps;
  }

  private static CompletableFuture<?> hold(
      Contender pool, String sql, CompletableFuture<Boolean> commits) {
    var begun = new CompletableFuture<Void>();
    CompletableFuture<?> transaction = pool.hold(sql, begun, commits);
    await(begun);
    return transaction;
  }
}
