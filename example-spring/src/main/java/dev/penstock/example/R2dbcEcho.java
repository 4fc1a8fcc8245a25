package dev.penstock.example;

import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.postgresql.PostgresqlConnectionFactory;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.R2dbcException;
import io.r2dbc.spi.R2dbcTransientResourceException;
import java.util.concurrent.TimeoutException;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** r2dbc-postgresql as a WebFlux team runs it: with r2dbc-pool's ten connections. */
@Component
class R2dbcEcho implements AutoCloseable {
  private final ConnectionPool pool;

  R2dbcEcho(DatabaseUrl database) {
    var connections = new PostgresqlConnectionFactory(database.r2dbcConfiguration());
    pool =
        new ConnectionPool(
            ConnectionPoolConfiguration.builder(connections)
                .maxCreateConnectionTime(DatabaseUrl.PATIENCE)
                .build());
  }

  Mono<String> echo(String val) {
    // The driver has no timeout for a silent server. This one covers the wait for the pool too.
    return Mono.usingWhen(pool.create(), connection -> query(connection, val), Connection::close)
        .timeout(DatabaseUrl.PATIENCE)
        .onErrorMap(error -> !(error instanceof R2dbcException), R2dbcEcho::unavailable);
  }

  private static Mono<String> query(Connection connection, String val) {
    return Flux.from(connection.createStatement("select $1 as t").bind(0, val).execute())
        .concatMap(result -> result.map(row -> row.get(0, String.class)))
        .single();
  }

  private static R2dbcException unavailable(Throwable cause) {
    String reason = cause instanceof TimeoutException ? "It is silent." : cause.getMessage();
    return new R2dbcTransientResourceException(reason, cause);
  }

  @Override
  public void close() {
    pool.dispose();
  }
}
