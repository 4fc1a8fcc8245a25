package dev.penstock.benchmarks.workloads;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The ten workloads in one driver's idiom. The short ones return a future, so that an asynchronous
 * driver need not wake the caller between them. A number that is returned counts rows.
 */
interface Tasks {
  int POOL_SIZE = 10;

  /** Runs a query of one int4 column. */
  List<Integer> integers(String sql) throws SQLException;

  List<Mixed> mixed() throws SQLException;

  List<Point> points() throws SQLException;

  CompletableFuture<?> insert(Item item) throws SQLException;

  CompletableFuture<?> insertInTransaction(Item item) throws SQLException;

  /** Takes a connection from a pool and gives it back unused. */
  CompletableFuture<?> borrow() throws SQLException;

  void close();

  /** For a driver that has COPY FROM STDIN. */
  interface CopyingIn extends Tasks {
    long copyIn(Path csv) throws IOException, SQLException;

    long copyIn(List<Item> items, CopyFormat format) throws SQLException;
  }

  /** For a driver that has COPY TO STDOUT. */
  interface CopyingOut extends Tasks {
    long copyOut(OutputStream csv) throws IOException, SQLException;
  }
}
