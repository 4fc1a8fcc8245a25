package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.AdbaClient;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.JdbcClient;
import dev.penstock.benchmarks.client.LimitClient;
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
  PENSTOCK,
  /** Penstock with a timeout on every operation. */
  PENSTOCK_TIMEOUT,
  PGJDBC,
  VERTX,
  R2DBC,
  PGADBA,
  LIMIT;

  boolean isPeer() {
    return this != PENSTOCK && this != PENSTOCK_TIMEOUT && this != LIMIT;
  }

  /** The settings to measure in each case, of which the fastest is reported. */
  List<String> settings() {
    return this == LIMIT
        ? Stream.of(LimitClient.Waiting.values()).map(Enum::name).toList()
        : List.of("");
  }

  List<String> jvmOptions() {
    String noLeakTracking = "-Dio.netty.leakDetection.level=disabled";
    return switch (this) {
      case VERTX -> List.of(noLeakTracking, "-Dvertx.disableContextTimings=true");
      case R2DBC -> List.of(noLeakTracking);
      default -> List.of();
    };
  }

  Client connect(Address address, String setting) throws IOException, SQLException {
    return switch (this) {
      case PENSTOCK -> AdbaClient.penstock(address, null);
      case PENSTOCK_TIMEOUT -> AdbaClient.penstock(address, Duration.ofSeconds(10));
      case PGJDBC -> new JdbcClient(address);
      case VERTX -> new VertxClient(address);
      case R2DBC -> new R2dbcClient(address);
      case PGADBA -> AdbaClient.pgAdba(address);
      case LIMIT -> new LimitClient(address, LimitClient.Waiting.valueOf(setting));
    };
  }

  /** The name on the command line and in results. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
