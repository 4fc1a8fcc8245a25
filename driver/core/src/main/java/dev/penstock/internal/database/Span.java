package dev.penstock.internal.database;

import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import org.jspecify.annotations.Nullable;

/** How a session, transaction or savepoint begins and ends on the server. */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
abstract class Span {
  final Pinned client;

  private Span(Pinned client) {
    this.client = client;
  }

  /** Ends it on the server, and then reports what it failed with, or null. */
  abstract void finish(@Nullable Throwable bodyFailure, Consumer<@Nullable Throwable> then);

  /** Ends it once its work has, and frees what it held. The future does not fail. */
  final CompletableFuture<Optional<Throwable>> end(@Nullable Throwable bodyFailure) {
    CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();
    Consumer<@Nullable Throwable> report =
        failure -> {
          if (client.outer == null) {
            client.lane.release(() -> outcome.complete(Optional.ofNullable(failure)));
          } else {
            client.outer.resume();
            outcome.complete(Optional.ofNullable(failure));
          }
        };
    client.close(bodyFailure != null, () -> finish(bodyFailure, report));
    return outcome;
  }

  final void run(ControlJob job, BiConsumer<@Nullable CommandTag, @Nullable Throwable> then) {
    job.result.whenComplete(then);
    client.lane.add(job);
  }

  /** The body's own failure, unless that only echoes an earlier one which it did not see. */
  final @Nullable Throwable causeOfRollback(@Nullable Throwable bodyFailure) {
    if (bodyFailure != null && !Failures.hasState(bodyFailure, Failures.TRANSACTION_FAILED)) {
      return bodyFailure;
    }
    for (Pinned each = client; each != null; each = each.outer) {
      if (each.failure() != null) {
        return each.failure();
      }
    }
    return bodyFailure;
  }

  static Span session(Engine engine, Lane lane) {
    return new Span(new Pinned(engine, lane, null, null)) {
      @Override
      void finish(@Nullable Throwable bodyFailure, Consumer<@Nullable Throwable> then) {
        lane.whenIdle(() -> then.accept(bodyFailure));
      }
    };
  }

  static Span transaction(Engine engine, Lane lane, @Nullable Pinned session, Tx options) {
    Span span = new Transaction(new Pinned(engine, lane, session, new Pinned.Block()));
    String begin =
        "BEGIN"
            + (options.isolation() == TransactionIsolation.NONE
                ? ""
                : " ISOLATION LEVEL " + options.isolation().name().replace('_', ' '))
            + (options.isReadOnly() ? " READ ONLY" : "")
            + (options.isDeferrable() ? " DEFERRABLE" : "");
    span.run(
        new ControlJob(engine, begin, Request.Form.STATEMENT, Request.Scope.BEGIN),
        (tag, failure) -> {
          if (failure != null) {
            span.client.onBroken(Stage.unchecked(failure));
          }
        });
    return span;
  }

  static Span savepoint(Pinned outer) {
    Savepoint span = new Savepoint(new Pinned(outer.engine, outer.lane, outer, outer.block));
    outer.lane.add(span.statement("SAVEPOINT ", outer));
    return span;
  }

  private static final class Transaction extends Span {
    Transaction(Pinned client) {
      super(client);
    }

    @Override
    void finish(@Nullable Throwable bodyFailure, Consumer<@Nullable Throwable> then) {
      // It follows the statements without waiting. If one fails, the server makes it a rollback.
      ControlJob end =
          new ControlJob(client.engine, "COMMIT", Request.Form.STATEMENT, Request.Scope.ALONE) {
            private boolean commits;

            @Override
            void onStart(Lane on) {
              commits = bodyFailure == null && client.failure() == null;
            }

            @Override
            public String sql() {
              return commits ? "COMMIT" : "ROLLBACK";
            }
          };
      run(end, (tag, failure) -> then.accept(outcome(end.sql(), tag, failure, bodyFailure)));
    }

    private @Nullable Throwable outcome(
        String sql,
        @Nullable CommandTag tag,
        @Nullable Throwable endFailure,
        @Nullable Throwable bodyFailure) {
      Pinned.Block block = Objects.requireNonNull(client.block);
      // After a failed BEGIN there is nothing to commit, which the server also calls COMMIT.
      if (tag != null && tag.text().equals("COMMIT") && block.broken == null) {

        return null;
      } else if (sql.equals("COMMIT")
          && endFailure instanceof PenstockException lost
          && lost.mayHaveRun()) {
        String message = "It is unknown whether the transaction committed. " + lost.getMessage();
        return Failures.uncertain(Failures.COMMIT_UNKNOWN, message, sql, lost);
      }
      Throwable cause = causeOfRollback(bodyFailure);
      cause = cause == null ? endFailure : cause;
      if (cause == null) {
        return Failures.of(Failures.TRANSACTION_FAILED, "The server rolled the transaction back.");
      }
      // What its own statements did has been undone, unless a script committed it.
      return !block.mayHaveCommitted
              && cause instanceof PenstockException reported
              && block.uncertain.contains(reported)
          ? Failures.asCertain(reported, reported.getSqlString())
          : cause;
    }
  }

  private static final class Savepoint extends Span {
    private final String name;

    Savepoint(Pinned client) {
      super(client);
      name = "penstock_" + client.nextNumber();
    }

    ControlJob statement(String verb, Pinned owner) {
      ControlJob job =
          new ControlJob(
              client.engine, verb + name, Request.Form.STATEMENT, Request.Scope.TRANSACTION);
      job.owner = owner;
      return job;
    }

    @Override
    void finish(@Nullable Throwable bodyFailure, Consumer<@Nullable Throwable> then) {
      client.lane.whenIdle(
          () -> {
            Pinned outer = Objects.requireNonNull(client.outer);
            boolean keep = bodyFailure == null && client.failure() == null;
            if (!keep) {
              client.lane.add(statement("ROLLBACK TO SAVEPOINT ", outer));
            }
            run(
                statement("RELEASE SAVEPOINT ", outer),
                (tag, failure) -> {
                  Throwable cause = keep && failure == null ? null : causeOfRollback(bodyFailure);
                  then.accept(cause == null ? failure : cause);
                });
          });
    }
  }
}
