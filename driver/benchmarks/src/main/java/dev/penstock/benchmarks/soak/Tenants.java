package dev.penstock.benchmarks.soak;

import dev.penstock.api.Database;
import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads a table under row-level security for many tenants, each of whom has one row. */
final class Tenants {
  /** More than the pool has connections, so that they share. */
  private static final int COUNT = 20;

  static final String SCHEMA =
      """
      create role tenant;
      create table secret as select generate_series(1, %s) as owner;
      alter table secret enable row level security;
      create policy own on secret using (owner::text = current_setting('app.tenant', true));
      grant select on secret to tenant
      """
          .formatted(COUNT);

  private final SqlClient nobody;
  private final Consumer<String> onProblem;
  private final AtomicLong reads = new AtomicLong();

  Tenants(Database db, Consumer<String> onProblem) {
    nobody = db.with("role", "tenant");
    this.onProblem = onProblem;
  }

  /** Reads at once for each tenant and for none. A read that a fault ends is let go. */
  CompletableFuture<Void> readAll() {
    return CompletableFuture.allOf(
        IntStream.rangeClosed(0, COUNT).mapToObj(this::read).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> read(int tenant) {
    return (tenant == 0 ? nobody : nobody.with("app.tenant", tenant))
        .sql("select owner from secret")
        .list(Integer.class)
        .handle(
            (owners, failure) -> {
              if (failure != null) {
                if (PenstockException.in(failure).isEmpty()) {
                  onProblem.accept("A tenant's read failed with " + failure);
                }
              } else if (owners.equals(tenant == 0 ? List.of() : List.of(tenant))) {
                reads.incrementAndGet();
              } else {
                onProblem.accept("Tenant %s saw the rows of %s.".formatted(tenant, owners));
              }
              return true;
            });
  }

  /** How many reads have shown the right rows. */
  long reads() {
    return reads.get();
  }
}
