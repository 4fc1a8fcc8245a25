package dev.penstock.benchmarks.workloads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.testkit.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No driver can gain by losing, changing or failing any of its work. */
@Timeout(60)
class WrongResultsTest {
  @Test
  void aReadMustGiveEveryValueInOrder() throws Exception {
    Point first = Point.numbered(1);
    Point second = Point.numbered(2);

    assertThat(reading(first, second).turn(Duration.ZERO).units()).isPositive();
    assertWrong(() -> reading(first).turn(Duration.ZERO));
    assertWrong(() -> reading(second, first).turn(Duration.ZERO));
    assertWrong(
        () -> reading(first, new Point(second.x(), Math.nextUp(second.y()))).turn(Duration.ZERO));
  }

  @Test
  void aCopyOutMustGiveEveryByteAndTheCount() throws Exception {
    assertThat(copyingOut(3, 3).turn(Duration.ZERO).units()).isEqualTo(3);
    assertWrong(() -> copyingOut(2, 3).turn(Duration.ZERO));
    assertWrong(() -> copyingOut(3, 2).turn(Duration.ZERO));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete from items where id = 2",
        "insert into items values (null, null, null)",
        "update items set id = 3 - id where id < 3",
        "update items set name = upper(name) where id = 2",
        "update items set name = null where id = 2",
        "update items set created = date_trunc('milliseconds', created) where id = 2"
      })
  void whatIsStoredMustBeWhatWasSent(String damage) throws Exception {
    PostgresServer server = PostgresServer.shared();
    try (Connection connection =
            DriverManager.getConnection(server.jdbcUrl(), server.user(), server.password());
        Statement statement = connection.createStatement()) {
      statement.execute("set search_path = pg_temp");
      var schema = new Schema(connection, 1, 5);
      statement.execute("insert into items select o.* from originals o, generate_series(1, 2)");
      schema.verifyItems(5, 10);

      statement.execute(damage);

      assertWrong(() -> schema.verifyItems(5, 10));
    }
  }

  @ParameterizedTest
  @EnumSource(OneByOne.class)
  void aFailedOperationEndsTheTurn(OneByOne way) {
    var refusal = new IllegalStateException("refused");
    Runner runner =
        Runners.oneByOne(
            5,
            way,
            index ->
                index == 3
                    ? CompletableFuture.failedFuture(refusal)
                    : CompletableFuture.supplyAsync(() -> index));

    assertThatThrownBy(() -> runner.turn(Duration.ZERO)).hasCause(refusal);
  }

  private static Runner reading(Point... answer) {
    return Runners.reading(2, Point::numbered, () -> List.of(answer));
  }

  private static Runner copyingOut(int written, long reported) throws Exception {
    return Runners.copyingOut(
        3,
        csv -> {
          Item.writeFirst(written, csv);
          return reported;
        });
  }

  private static void assertWrong(ThrowingCallable check) {
    assertThatThrownBy(check).isInstanceOf(Problem.class).hasMessageStartingWith("wrong result");
  }
}
