package dev.penstock.r2dbc;

import dev.penstock.api.Database;
import dev.penstock.internal.database.Lease;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.protocol.Backend;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryMetadata;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Gives R2DBC connections that run on a {@link Database}'s engine. Thread-safe. */
public final class PenstockConnectionFactory implements ConnectionFactory {
  private final Database database;
  private final boolean reuses;
  private final int fetchSize;

  /** The zone for connections that would otherwise have the server's, if that is not wanted. */
  private final @Nullable ZoneId zone;

  /** What connections log in with, once the server's zone has turned out to be another. */
  private volatile @Nullable ConnectionSettings inZone;

  /** Asked once for each physical connection, since a later one may meet another server. */
  private final Map<Backend, Server> servers = Collections.synchronizedMap(new WeakHashMap<>());

  PenstockConnectionFactory(
      Database database, boolean reuses, int fetchSize, @Nullable ZoneId zone) {
    this.database = database;
    this.reuses = reuses;
    this.fetchSize = fetchSize;
    this.zone = zone;
  }

  /**
   * A factory that borrows from the database's pool. Closing a connection resets it and gives it
   * back, so it needs no other pool. It works until the database is closed. Its connections have
   * the JVM's time zone, unless the database was given a {@code TimeZone}.
   *
   * @throws IllegalArgumentException if the database is not one that Penstock built
   */
  public static ConnectionFactory of(Database database) {
    if (!Lease.isLender(database)) {
      throw new IllegalArgumentException(
          "The Database must be one that Penstock built, and not null, a wrapper or a mock.");
    }
    return new PenstockConnectionFactory(database, true, 0, ZoneId.systemDefault());
  }

  @Override
  public Publisher<? extends Connection> create() {
    return new Once<>(this::open, PenstockConnection::release);
  }

  private CompletableFuture<PenstockConnection> open() {
    CompletableFuture<PenstockConnection> opened = new CompletableFuture<>();
    borrow(opened);
    return opened;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callbacks do not throw
  private void borrow(CompletableFuture<PenstockConnection> opened) {
    ConnectionSettings login = inZone;
    CompletableFuture<Lease> loan =
        login == null ? Lease.from(database) : Lease.from(database, login);
    opened.whenComplete((connection, gaveUp) -> loan.cancel(false));
    loan.whenComplete(
        (lease, failure) -> {
          if (failure != null) {
            opened.completeExceptionally(failure);
            return;
          }
          Session session = new Session(lease, reuses);
          ConnectionSettings better = login == null ? loginForZone(session) : null;
          if (better == null) {
            greet(session, opened);
          } else {
            inZone = better;
            session.close();
            borrow(opened);
          }
        });
  }

  /**
   * Null if the session's zone will do. Spring Data converts times in the JVM's zone and the server
   * in the session's, so they must agree. A SET at each loan would empty the statement cache.
   */
  private @Nullable ConnectionSettings loginForZone(Session session) {
    if (zone == null || TimeZones.areAlike(zone, session.zone())) {
      return null;
    }
    ConnectionSettings usual = session.lease.settings().connection();
    Map<String, String> startup = usual.startup();
    boolean isChosen =
        startup.containsKey("timezone")
            || startup.getOrDefault("options", "").toLowerCase(Locale.ROOT).contains("timezone");
    return isChosen ? null : usual.withStartup("timezone", TimeZones.toSetting(zone.getId()));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callback does not throw
  private void greet(Session session, CompletableFuture<PenstockConnection> opened) {
    Backend backend = session.lease.backend();
    Server known = servers.get(backend);
    (known == null ? Server.askedOn(session) : CompletableFuture.completedFuture(known))
        .whenComplete(
            (found, failure) -> {
              if (failure != null) {
                session.close();
                opened.completeExceptionally(failure);
                return;
              }
              servers.put(backend, found);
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
