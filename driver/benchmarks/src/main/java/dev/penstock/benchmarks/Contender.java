package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.AdbaClient;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.DatabaseClient;
import dev.penstock.benchmarks.client.JdbcClient;
import dev.penstock.benchmarks.client.JdbcClient.Mode;
import dev.penstock.benchmarks.client.LimitClient;
import dev.penstock.benchmarks.client.LimitClient.Waiting;
import dev.penstock.benchmarks.client.R2dbcClient;
import dev.penstock.benchmarks.client.VertxClient;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Who takes part, and with which settings. */
enum Contender {
  /** Penstock through ADBA. */
  PENSTOCK,
  /** Penstock with a timeout on every operation. */
  PENSTOCK_TIMEOUT,
  PENSTOCK_TLS,
  /** The everyday API, reading rows by hand and storing by a batch. */
  PENSTOCK_DATABASE,
  PENSTOCK_RECORDS,
  PENSTOCK_COPY,
  /** The everyday API with its default pool. */
  PENSTOCK_POOL,
  /** The same, while a slow query runs. */
  PENSTOCK_POOL_SLOW,
  PGJDBC,
  PGJDBC_REWRITE,
  PGJDBC_COPY,
  VERTX,
  VERTX_TLS,
  R2DBC,
  PGADBA,
  LIMIT;

  private static final String IN_TEXT = ", text";

  boolean isPeer() {
    return !name().startsWith(PENSTOCK.name()) && this != LIMIT;
  }

  boolean usesTls() {
    return this == PENSTOCK_TLS || this == VERTX_TLS;
  }

  /** The settings to measure in a case, of which the fastest is reported. */
  List<String> settings(Load load) {
    if (this == LIMIT) {
      // A long reply comes fastest if the server never has to wake the reader.
      return load.reads()
          ? Stream.of(Waiting.SPIN, Waiting.LONG_PAUSE)
              .flatMap(waiting -> Stream.of(waiting.name(), waiting + IN_TEXT))
              .toList()
          : Stream.of(Waiting.values()).map(Enum::name).toList();
    }
    return this == PGJDBC && load.reads() ? List.of("", Mode.CURSOR.name()) : List.of("");
  }

  List<String> jvmOptions() {
    String noLeakTracking = "-Dio.netty.leakDetection.level=disabled";
    return switch (this) {
      case VERTX, VERTX_TLS -> List.of(noLeakTracking, "-Dvertx.disableContextTimings=true");
      case R2DBC -> List.of(noLeakTracking);
      default -> List.of();
    };
  }

  Client connect(Address address, String setting) throws IOException, SQLException {
    return switch (this) {
      case PENSTOCK, PENSTOCK_TLS -> AdbaClient.penstock(address, usesTls(), null);
      case PENSTOCK_TIMEOUT -> AdbaClient.penstock(address, false, Duration.ofSeconds(10));
      case PENSTOCK_DATABASE -> DatabaseClient.byHand(address);
      case PENSTOCK_RECORDS -> DatabaseClient.mapping(address);
      case PENSTOCK_COPY -> DatabaseClient.copying(address);
      case PENSTOCK_POOL -> DatabaseClient.pooled(address, false);
      case PENSTOCK_POOL_SLOW -> DatabaseClient.pooled(address, true);
      case PGJDBC ->
          new JdbcClient(address, setting.isEmpty() ? Mode.PLAIN : Mode.valueOf(setting));
      case PGJDBC_REWRITE -> new JdbcClient(address, Mode.REWRITE);
      case PGJDBC_COPY -> new JdbcClient(address, Mode.COPY);
      case VERTX, VERTX_TLS -> new VertxClient(address, usesTls());
      case R2DBC -> new R2dbcClient(address);
      case PGADBA -> AdbaClient.pgAdba(address);
      case LIMIT ->
          new LimitClient(
              address, Waiting.valueOf(setting.replace(IN_TEXT, "")), setting.endsWith(IN_TEXT));
    };
  }

  /** The name on the command line and in results. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
