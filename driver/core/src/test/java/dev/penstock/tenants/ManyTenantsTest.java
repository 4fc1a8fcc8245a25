package dev.penstock.tenants;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.everyday.Recorder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** Many tenants at once under row-level security, among failures, timeouts and second tries. */
class ManyTenantsTest extends Fixture {
  private static final int TENANTS = 30;
  private static final String READ =
      "select tenant from item where (select nap($1) / $2) >= 0 and seeded";
  private static final String WRITE =
      "insert into item (meant_for, number) select $1, $2 where nap($3) >= 0 returning tenant";

  private final Set<Integer> acknowledged = ConcurrentHashMap.newKeySet();

  @Test
  void noneEverSeesOrWritesAnothersRow() {
    recreateSchema(
        """
        create function nap(millis int) returns int stable language plpgsql as
          'begin if millis > 0 then perform pg_sleep(millis / 1000.0); end if; return millis; end';
        create table item (
          tenant int default nullif(current_setting('app.tenant', true), '')::int,
          meant_for int, number int, seeded boolean default false,
          shared boolean default current_setting('lock_timeout') <> '0');
        insert into item select n, n, 0, true from generate_series(1, %s) n;
        alter table item enable row level security;
        create policy own on item using (tenant = nullif(current_setting('app.tenant', true), '')::int);
        grant all on item to clerk
        """
            .formatted(TENANTS));
    Database db = open(3, ofMillis(1));
    var random = new Random(1);
    int number = 0;
    for (int burst = 0; burst < 12; burst++) {
      var checks = new ArrayList<Runnable>();
      // A slow run keeps its text from sharing for a while, so some bursts have none.
      boolean isCalm = burst % 4 < 2;
      for (int i = 0; i < 100; i++) {
        checks.add(start(db, random, ++number, isCalm));
      }
      checks.forEach(Runnable::run);
    }

    assertThat(await(admin.sql("select from item where tenant <> meant_for").count())).isZero();
    assertThat(await(admin.sql("select number from item where not seeded").list(int.class)))
        .containsExactlyInAnyOrderElementsOf(acknowledged);
    long shared = await(admin.sql("select from item where shared").count());
    assertThat(shared > 0)
        .as("whether tenants shared a connection")
        .isEqualTo(path != Path.PGBOUNCER);
  }

  /** Returns the check of its outcome. */
  private Runnable start(Database db, Random random, int number, boolean isCalm) {
    int id = random.nextInt(1, TENANTS + 1);
    SqlClient clerk = db.with("role", "clerk");
    SqlClient tenant = clerk.with("app.tenant", id);
    int nap = !isCalm && random.nextInt(25) == 0 ? 45 : 0;
    Query read = tenant.sql(READ, nap, 1);
    return switch (random.nextInt(isCalm ? 2 : 0, 30)) {
      case 0 -> fails(tenant.sql(READ, 600_000, 1).timeout(ofMillis(150)), "57014");
      case 1 ->
          fails(tenant.with("statement_timeout", 50).sql(WRITE, id, number, 600_000), "57014");
      case 2 -> fails(tenant.sql(READ, 0, 0), "22012");
      case 3 -> fails(clerk.sql(WRITE, id, number, 0), "42501");
      case 4 -> fails(tenant.with("TimeZone", "Nowhere").sql(READ, 0, 1), "22023");
      case 5, 6, 7 -> yields(clerk.sql(READ, 0, 1).list(int.class), List.of());
      case 8 -> yields(tenant.transaction(tx -> tx.sql(READ, 0, 1).list(int.class)), List.of(id));
      case 9 -> yields(tenant.atomically(tx -> tx.sql(READ, 0, 1).list(int.class)), List.of(id));
      case 10 -> yields(Recorder.all(read.publish(int.class)), List.of(id));
      case 11, 12, 13, 14, 15, 16 -> {
        acknowledged.add(number);
        yield yields(tenant.sql(WRITE, id, number, nap).list(int.class), List.of(id));
      }
      default -> yields(read.list(int.class), List.of(id));
    };
  }

  private static Runnable yields(CompletableFuture<List<Integer>> rows, List<Integer> expected) {
    return () -> assertThat(await(rows)).isEqualTo(expected);
  }

  private static Runnable fails(Query query, String sqlState) {
    var rows = query.list(int.class);
    return () -> assertFails(rows, sqlState);
  }
}
