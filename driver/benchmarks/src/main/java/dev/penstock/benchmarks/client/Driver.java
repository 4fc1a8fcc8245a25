package dev.penstock.benchmarks.client;

import dev.penstock.benchmarks.Contender;
import dev.penstock.benchmarks.Entry;
import dev.penstock.benchmarks.client.LimitClient.Waiting;
import java.util.List;
import java.util.Locale;

/**
 * A contender that is a {@link Client}, and so can carry a {@link Load}.
 *
 * @param settings those to measure, of which the fastest is reported
 */
public record Driver(Contender contender, Connector connector, List<String> settings) {
  /** Penstock through ADBA. */
  public static final Driver PENSTOCK =
      of(
          Contenders.PENSTOCK,
          (address, setting) -> AdbaClient.penstock(address, "sslmode=disable", null));

  /** The everyday API, reading rows by hand and storing by a batch. */
  public static final Driver PENSTOCK_DATABASE =
      of(
          Contender.penstock("penstock-database"),
          (address, setting) -> DatabaseClient.byHand(address));

  /** Its setting, if any, is a {@link JdbcClient.Mode}. */
  public static final Driver PGJDBC =
      of(
          Contenders.PGJDBC,
          (address, setting) ->
              new JdbcClient(
                  address,
                  setting.isEmpty()
                      ? JdbcClient.Mode.PLAIN
                      : JdbcClient.Mode.valueOf(constant(setting))));

  public static final Driver VERTX =
      of(Contenders.VERTX, (address, setting) -> new VertxClient(address, false));
  public static final Driver R2DBC =
      of(Contenders.R2DBC, (address, setting) -> new R2dbcClient(R2dbcClient.factory(address)));
  public static final Driver PENSTOCK_R2DBC =
      of(
          Contenders.PENSTOCK_R2DBC,
          (address, setting) -> new R2dbcClient(R2dbcClient.penstock(address, address.user())));

  private static final String IN_TEXT = " text";

  /** Its setting is a way of {@link Waiting}, which " text" may follow. */
  public static final Driver LIMIT =
      of(
              Contenders.LIMIT,
              (address, setting) ->
                  new LimitClient(
                      address,
                      Waiting.valueOf(constant(setting.replace(IN_TEXT, ""))),
                      setting.endsWith(IN_TEXT)))
          .trying("sleep", "spin", "short-pause", "long-pause");

  public static Driver of(Contender contender, Connector connector) {
    return new Driver(contender, connector, List.of());
  }

  public Driver named(String name) {
    return new Driver(contender.named(name), connector, settings);
  }

  public Driver trying(String... others) {
    return new Driver(contender, connector, List.of(others));
  }

  Entry enter(Load load) {
    return contender.inJvm(
        (address, setting) -> new ClientRunner(connector.connect(address, setting), load),
        settings.toArray(String[]::new));
  }

  private static String constant(String setting) {
    return setting.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  /** Opens a client. */
  public interface Connector {
    Client connect(Address address, String setting) throws Exception;
  }
}
