package dev.penstock.changes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.Jvm;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SmallHeapTest extends Fixture {
  private static final int ROWS = 5_000_000;

  @Test
  @Timeout(300)
  void fiveMillionRowsInOneTransactionPassIn64Megabytes() {
    // Without an index, and by COPY, the server's share of the time is least.
    run("create table fruit (id int, name text)");
    run("create publication feed for table fruit with (publish = 'insert')");
    feed.createSlot().join();
    db.copyIn(
            "fruit",
            Fruit.class,
            IntStream.rangeClosed(1, ROWS).mapToObj(i -> new Fruit(i, "pear")))
        .join();

    List<String> printed =
        Jvm.run(List.of("-Xmx64m", "-cp", Jvm.classPath(), Summer.class.getName(), server.url()));

    assertThat(printed).containsExactly(String.valueOf((long) ROWS * (ROWS + 1) / 2));
  }

  static final class Summer {
    public static void main(String[] arguments) {
      var total = new CompletableFuture<Long>();
      ChangeHandler summing =
          transaction -> {
            long sum = 0;
            for (Change change : transaction) {
              sum += ((Change.Insert) change).row().as(Fruit.class).id();
            }
            total.complete(sum);
          };
      try (Database db = Penstock.connect(arguments[0]);
          ChangeStream stream = ChangeFeed.of(db, "feed").follow(summing)) {
        System.out.println(CompletableFuture.anyOf(total, stream.ended()).join());
      }
    }
  }
}
