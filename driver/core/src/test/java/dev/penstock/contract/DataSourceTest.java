package dev.penstock.contract;

import static dev.penstock.config.PenstockDataSourceProperty.NETWORK_THREADS;
import static dev.penstock.config.PenstockSessionProperty.APPLICATION_NAME;
import static dev.penstock.config.PenstockSessionProperty.CONNECT_TIMEOUT;
import static dev.penstock.config.PenstockSessionProperty.STATEMENT_CACHE_SIZE;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static jdk.incubator.sql2.AdbaSessionProperty.READ_ONLY;
import static jdk.incubator.sql2.AdbaSessionProperty.TRANSACTION_ISOLATION;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;
import static jdk.incubator.sql2.Session.Lifecycle.CLOSING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.testkit.Relay;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceFactory;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataSourceTest extends Fixture {
  private static final String ADDRESS = address(server.port());
  private static final String PASSWORD_IN_URL = URLEncoder.encode(server.password(), UTF_8);
  private static final String LOGIN = server.user() + ":" + PASSWORD_IN_URL + "@";

  @Test
  void factoryIsFoundByItsClassName() {
    assertThat(DataSourceFactory.newFactory(FACTORY).getClass().getName()).isEqualTo(FACTORY);
    assertThat(DataSourceFactory.newFactory("no.such.Factory")).isNull();
    assertThatIllegalArgumentException().isThrownBy(() -> DataSourceFactory.newFactory(null));
  }

  @Test
  void everyFormOfUrlConnects() {
    String keys = "?user=" + server.user() + "&password=" + PASSWORD_IN_URL;
    for (String url :
        List.of(
            "postgres://" + LOGIN + ADDRESS,
            "postgresql://" + LOGIN + ADDRESS,
            "jdbc:postgresql://" + ADDRESS + keys)) {
      assertThat(await(value(attached(blankBuilder().url(url)), "select current_database()")))
          .isEqualTo(Observer.DATABASE);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"application_name", "ApplicationName", "APPLICATION_NAME"})
  void urlKeysIgnoreCaseAndUnderscoresAndValuesArePercentDecoded(String key) {
    String url = "postgresql://" + LOGIN + ADDRESS + "?" + key + "=a%20b+c%26";
    assertThat(await(value(attached(blankBuilder().url(url)), "show application_name")))
        .isEqualTo("a b+c&");
  }

  @Test
  void urlValuesTakeTheirPropertysClass() {
    String keys =
        "?connectTimeout=1500ms&read_only=true&statement_cache_size=7"
            + "&transaction_isolation=SERIALIZABLE";
    DataSource source = open(blankBuilder().url("postgresql://" + LOGIN + ADDRESS + keys));
    assertThat(source.builder().build().getProperties())
        .containsEntry(CONNECT_TIMEOUT, ofMillis(1500))
        .containsEntry(READ_ONLY, true)
        .containsEntry(STATEMENT_CACHE_SIZE, 7)
        .containsEntry(TRANSACTION_ISOLATION, TransactionIsolation.SERIALIZABLE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "jdbc:mysql://127.0.0.1/db",
        "postgresql://me:hunter2@127.0.0.1:port/db",
        "postgresql://me:hunter2@127.0.0.1:70000/db",
        "postgresql://me:hunter2%zz@127.0.0.1/db",
        "postgresql://me:hunter2@127.0.0.1/db?no_such_key=1",
        "postgresql://me:hunter2@127.0.0.1/db?connect_timeout=soon",
        "jdbc:postgresql://127.0.0.1/db?password=hunter2&read_only=perhaps"
      })
  void badUrlIsRefusedByItsBuildersBuildWithoutShowingThePassword(String url) {
    DataSource.Builder sourceBuilder = blankBuilder().url(url);
    Session.Builder sessionBuilder = open(blankBuilder()).builder().property(URL, url);
    assertThatIllegalArgumentException()
        .isThrownBy(sourceBuilder::build)
        .withMessageNotContaining("hunter2");
    assertThatIllegalArgumentException()
        .isThrownBy(sessionBuilder::build)
        .withMessageNotContaining("hunter2");
  }

  @Test
  void buildersAreSingleUse() {
    DataSource.Builder builder = builder();
    Session.Builder sessionBuilder = open(builder).builder();
    sessionBuilder.build();
    assertEachThrows(
        IllegalStateException.class,
        builder::build,
        () -> builder.property(MAX_RESOURCES, 1),
        () -> builder.sessionProperty(READ_ONLY, true),
        () -> builder.defaultSessionProperty(READ_ONLY, true),
        () -> builder.registerSessionProperty(READ_ONLY),
        () -> builder.requestHook(credits -> {}),
        sessionBuilder::build,
        () -> sessionBuilder.property(READ_ONLY, true));
  }

  @Test
  void noCallWaitsForTheNetwork() {
    Relay relay = relay(Duration.ZERO);
    relay.silence(true);
    DataSource source = open(builder(relay.port()));
    Session waiting = source.getSession();
    var answer = value(waiting, "select 1");
    waiting.close();
    source.close();
    assertThat(answer).isNotDone();
    relay.silence(false);
    assertThat(await(answer)).isEqualTo(1);
  }

  @Test
  void buildingConnectsToNothing() {
    open(builder().sessionProperty(APPLICATION_NAME, "unattached")).builder().build();
    assertUsable(dataSource.getSession());
    assertThat(observer.backends("application_name = 'unattached'")).isEmpty();
  }

  @Test
  void closedDataSourceMakesNoSessions() {
    Session.Builder early = dataSource.builder();
    dataSource.close();
    dataSource.close();
    assertEachThrows(
        IllegalStateException.class,
        dataSource::getSession,
        () -> dataSource.getSession(error -> {}),
        dataSource::builder,
        early::build);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void closeLetsWorkFinishThenLeavesNoThreadOrConnection(int networkThreads) {
    Set<Thread> before = driverThreads();
    DataSource source =
        open(
            builder()
                .property(NETWORK_THREADS, networkThreads)
                .sessionProperty(APPLICATION_NAME, "closing"));
    Session busy = attached(source);
    Session unattached = source.builder().build();
    await(attached(source).closeOperation());
    holdAtGate(busy);
    var queued = insert(busy, 1);
    assertThat(driverThreadsBeyond(before)).isNotEmpty();

    source.close();
    assertThat(busy.getSessionLifecycle()).isEqualTo(CLOSING);
    observer.openGate();

    assertThat(await(queued).getCount()).isOne();
    awaitClosed(busy);
    awaitClosed(unattached);
    eventually(() -> assertThat(driverThreadsBeyond(before)).isEmpty());
    eventually(() -> assertThat(observer.backends("application_name = 'closing'")).isEmpty());
  }

  @Test
  void sqlIsNotTranslated() {
    assertThat(dataSource.supportedTranslateSqlFormats()).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> dataSource.translateSql("jdbc", "?"));
  }
}
