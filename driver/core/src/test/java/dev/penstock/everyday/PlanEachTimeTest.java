package dev.penstock.everyday;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class PlanEachTimeTest extends Fixture {
  private static final int RUNS = 12;

  /** The server counts a prepared statement's runs by the kind of their plan. */
  private static long genericPlans(SqlClient client, String name, UnaryOperator<Query> option) {
    String sql = "select $1 + 1 as " + name;
    for (int i = 0; i < RUNS; i++) {
      assertThat(option.apply(client.sql(sql, i)).one(int.class).join()).isEqualTo(i + 1);
    }
    return client
        .sql("select generic_plans from pg_prepared_statements where statement = $1", sql)
        .one(long.class)
        .join();
  }

  private static void check(SqlClient client, String name) {
    assertThat(genericPlans(client, name + "_each", Query::planEachTime)).isZero();
    assertThat(genericPlans(client, name + "_once", query -> query)).isPositive();
  }

  @Test
  void onlyThatQueryIsPlannedForItsArguments() {
    check(single, "standalone");
  }

  @Test
  void soItIsInATransaction() {
    single.transactionBlocking(
        tx -> {
          check(tx, "in_transaction");
          return null;
        });
  }
}
