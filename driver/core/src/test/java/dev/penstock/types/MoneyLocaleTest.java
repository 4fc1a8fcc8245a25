package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.CopyTarget;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.testkit.MoneyLocale;
import dev.penstock.testkit.PgBouncer;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ServerOptions;
import dev.penstock.type.Range;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Money has the scale and the spelling of the connection's lc_monetary, whatever that is. */
@Timeout(60)
class MoneyLocaleTest {
  private static final String AMOUNT = "select 1234::money";
  private static final BigDecimal CENTS = new BigDecimal("1234.00");
  private static final BigDecimal YEN = new BigDecimal("1234");
  private static final BigDecimal DINARS = new BigDecimal("1234.000");
  private static PostgresServer server;

  record Price(BigDecimal amount) {}

  /** Its xml makes it travel as text. */
  record Offer(BigDecimal amount, String terms) {}

  @BeforeAll
  static void startTheServer() {
    server = PostgresServer.start(new ServerOptions().moneyLocales());
    try (Database db = Penstock.connect(server.url())) {
      db.script(
              """
              create table price (amount money);
              create type offer as (amount money, terms xml);
              create type band as range (subtype = money);
              create function switch_to(text) returns text language sql
                return set_config('lc_monetary', $1, false)
              """)
          .join();
    }
  }

  @AfterAll
  static void stopTheServer() {
    server.close();
  }

  private static Database.Builder builder() {
    return Penstock.builder().url(server.url()).maxConnections(1);
  }

  /** Checks a first execution, whose result is text, and a cached one, whose result is binary. */
  private static Query assertTwice(Object expected, Query query) {
    for (int execution = 0; execution < 2; execution++) {
      assertThat(query.one(expected.getClass()).join()).isEqualTo(expected);
    }
    return query;
  }

  @ParameterizedTest
  @EnumSource
  void amountsAreReadAndSent(MoneyLocale locale) {
    for (String inText : List.of("", "money,money[]")) {
      try (Database db =
          builder()
              .setting("lc_monetary", locale.setting())
              .option("binary_transfer_disable", inText)
              .build()) {
        for (long count : new long[] {0, 5, -5, 1234, -123_456_789, 999_999_999_999_999L}) {
          BigDecimal amount = BigDecimal.valueOf(count, locale.scale());
          String text = db.sql("select $1::numeric::money::text", amount).one(String.class).join();
          String money = "(" + amount.toPlainString() + ")::money";
          assertTwice(amount, db.sql("select " + money));
          assertTwice(text, db.sql("select " + money + " as text"));
          assertTwice(new BigDecimal[] {amount}, db.sql("select array[" + money + "]"));
          assertTwice(amount, db.sql("select ($1::price).amount::numeric", new Price(amount)));
          assertTwice(amount, db.sql("select ($1::offer).amount::numeric", new Offer(amount, "")));
          assertTwice(new Offer(amount, ""), db.sql("select row(" + money + ", '')::offer"));
          assertTwice(amount, db.sql("select lower($1::band)::numeric", Range.open(amount, null)));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void amountsAreCopied(MoneyLocale locale) {
    BigDecimal amount = BigDecimal.valueOf(-1_234_567, locale.scale());
    try (Database db = builder().setting("lc_monetary", locale.setting()).build()) {
      for (CopyTarget target : List.of(CopyTarget.of("price"), CopyTarget.of("price").asCsv())) {
        db.copyIn(target, Price.class, List.of(new Price(amount))).join();
        Query stored = db.sql("delete from price returning amount::numeric");
        assertThat(stored.one(BigDecimal.class).join()).isEqualTo(amount);
      }
    }
  }

  @Test
  void anAdbaParameterOfTheTypeMoneyHasTheServersScale() {
    try (DataSource source =
            DataSourceFactory.newFactory("dev.penstock.PenstockDataSourceFactory")
                .builder()
                .url(server.url() + "?options=-c%20lc_monetary%3Dyen")
                .build();
        Session session = source.getSession()) {
      SqlType money =
          session
              .<List<SqlType>>rowOperation(AMOUNT)
              .collect(Collectors.mapping(Result.RowColumn::sqlType, Collectors.toList()))
              .submit()
              .getCompletionStage()
              .toCompletableFuture()
              .join()
              .get(0);
      session
          .arrayRowCountOperation("insert into price values ($1)")
          .set("1", List.of(YEN, YEN), money)
          .submit();
      List<BigDecimal> stored =
          session
              .<List<BigDecimal>>rowOperation("delete from price where amount = $1 returning *")
              .set("1", YEN, money)
              .collect(Collectors.mapping(row -> row.<BigDecimal>get(), Collectors.toList()))
              .submit()
              .getCompletionStage()
              .toCompletableFuture()
              .join();
      assertThat(stored).containsExactly(YEN, YEN);
    }
  }

  @Test
  void pipelinedStatementsEachHaveTheScaleThatTheyRanUnder() {
    try (Database db = builder().build()) {
      for (int round = 0; round < 2; round++) {
        db.sessionBlocking(
            session -> {
              var before = session.sql(AMOUNT).one(BigDecimal.class);
              var toYen = session.sql("set lc_monetary = yen").count();
              var yen = session.sql(AMOUNT).one(BigDecimal.class);
              var toDinar = session.sql("select set_config('lc_monetary', 'dinar', false)").count();
              var dinars = session.sql(AMOUNT).one(BigDecimal.class);
              CompletableFuture.allOf(toYen, toDinar).join();
              return assertThat(List.of(before.join(), yen.join(), dinars.join()))
                  .containsExactly(CENTS, YEN, DINARS);
            });
      }
    }
  }

  @Test
  void aLocalSettingEndsWithItsTransaction() {
    try (Database db = builder().build()) {
      assertTwice(CENTS, db.sql(AMOUNT));
      db.sessionBlocking(
          session -> {
            session.transactionBlocking(
                tx -> {
                  tx.sql("set local lc_monetary = yen").count().join();
                  return assertTwice(YEN, tx.sql(AMOUNT));
                });
            return session.transactionBlocking(tx -> assertTwice(CENTS, tx.sql(AMOUNT)));
          });
    }
  }

  @Test
  void aChangeInsideAFunctionIsNoticed() {
    try (Database db = builder().build()) {
      db.sessionBlocking(
          session -> {
            assertTwice(CENTS, session.sql(AMOUNT));
            session.sql("select switch_to('yen')").count().join();
            return assertTwice(YEN, session.sql(AMOUNT));
          });
      assertTwice(CENTS, db.sql(AMOUNT));
    }
  }

  @Test
  void aSettingThatAPoolerGetsInEachTransactionCounts() {
    try (PgBouncer bouncer = PgBouncer.withPreparedStatements(server, Map.of());
        Database db =
            Penstock.builder()
                .url(bouncer.url())
                .option("transaction_pooling", "true")
                .setting("lc_monetary", "yen")
                .build()) {
      assertTwice(YEN, db.sql(AMOUNT));
    }
  }
}
