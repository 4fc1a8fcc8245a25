package dev.penstock.benchmarks.client;

import dev.penstock.benchmarks.Contender;

/** Those who take part in several suites. */
public final class Contenders {
  private static final String NO_LEAK_TRACKING = "-Dio.netty.leakDetection.level=disabled";

  public static final Contender PENSTOCK = Contender.penstock("penstock");
  public static final Contender PENSTOCK_R2DBC = Contender.penstock("penstock-r2dbc");
  public static final Contender PGJDBC = Contender.peer("pgjdbc", "postgresql");
  public static final Contender VERTX =
      Contender.peer("vertx", "vertx-pg-client")
          .jvmOptions(NO_LEAK_TRACKING, "-Dvertx.disableContextTimings=true");
  public static final Contender R2DBC =
      Contender.peer("r2dbc", "r2dbc-postgresql").jvmOptions(NO_LEAK_TRACKING);

  /** Its jar holds its own copy of the API, which must hide ours. */
  public static final Contender PGADBA = Contender.peer("pgadba", "pgadba").ownJars("pgadba");

  public static final Contender LIMIT = Contender.limit();

  private Contenders() {}
}
