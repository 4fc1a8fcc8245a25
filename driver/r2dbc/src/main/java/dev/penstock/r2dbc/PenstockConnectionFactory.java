package dev.penstock.r2dbc;

import dev.penstock.api.Database;
import dev.penstock.internal.database.Lease;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryMetadata;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Gives R2DBC connections that run on a {@link Database}'s engine. Thread-safe. */
public final class PenstockConnectionFactory implements ConnectionFactory {
  private final Database database;
  private final boolean reuses;
  private final int fetchSize;

  /** The first connection asks for it, so that no later one costs a round trip. */
  private volatile @Nullable Server server;

  PenstockConnectionFactory(Database database, boolean reuses, int fetchSize) {
    this.database = database;
    this.reuses = reuses;
    this.fetchSize = fetchSize;
  }

  /**
   * A factory that borrows from the database's pool. Closing a connection resets it and gives it
   * back, so it needs no other pool. It works until the database is closed.
   *
   * @throws IllegalArgumentException if the database is not one that Penstock built
   */
  public static ConnectionFactory of(Database database) {
    if (!Lease.isLender(database)) {
      throw new IllegalArgumentException(
          "The Database must be one that Penstock built, and not null, a wrapper or a mock.");
    }
    return new PenstockConnectionFactory(database, true, 0);
  }

  @Override
  public Publisher<? extends Connection> create() {
    return new Once<>(this::open, PenstockConnection::release);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callbacks do not throw
  private CompletableFuture<PenstockConnection> open() {
    CompletableFuture<PenstockConnection> opened = new CompletableFuture<>();
    CompletableFuture<Lease> loan = Lease.from(database);
    opened.whenComplete((connection, gaveUp) -> loan.cancel(false));
    loan.whenComplete(
        (lease, failure) -> {
          if (failure == null) {
            greet(new Session(lease, reuses), opened);
          } else {
            opened.completeExceptionally(failure);
          }
        });
    return opened;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callback does not throw
  private void greet(Session session, CompletableFuture<PenstockConnection> opened) {
    Server known = server;
    (known == null ? Server.askedOn(session) : CompletableFuture.completedFuture(known))
        .whenComplete(
            (found, failure) -> {
              if (failure != null) {
                session.close();
                opened.completeExceptionally(failure);
                return;
              }
              server = found;
              if (!opened.complete(new PenstockConnection(session, found, fetchSize))) {
                session.close();
              }
            });
  }

  /** Its name is PostgreSQL, by which Spring and jOOQ choose their dialect. */
  @Override
  public ConnectionFactoryMetadata getMetadata() {
    return () -> Server.PRODUCT;
  }

  /** The server and the database, and never the password. */
  @Override
  public String toString() {
    return "R2DBC on " + database;
  }
}
