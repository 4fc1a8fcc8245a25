package app;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import java.util.List;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Result;

/** Uses what modules make harder: reflection on its own record, and a service. */
class Main {
  record Fruit(int id, List<String> colours) {}

  public static void main(String[] args) {
    System.out.println(Penstock.class.getModule().isNamed() ? "module path" : "class path");
    try (Database db = Penstock.connect(args[0])) {
      String sql = "select 1 as id, $1::text[] as colours";
      System.out.println(db.sql(sql, List.of("green")).one(Fruit.class).join());
    }
    DataSourceFactory factory =
        DataSourceFactory.newFactory("dev.penstock.PenstockDataSourceFactory");
    try (DataSource source = factory.builder().url(args[0]).build()) {
      var counting = source.getSession().<Result.RowCount>rowCountOperation("select 1 union select 2");
      System.out.println(counting.submit().getCompletionStage().toCompletableFuture().join().getCount());
    }
  }
}
