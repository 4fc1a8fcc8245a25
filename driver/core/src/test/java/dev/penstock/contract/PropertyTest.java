package dev.penstock.contract;

import static dev.penstock.config.PenstockSessionProperty.ACQUIRE_TIMEOUT;
import static dev.penstock.config.PenstockSessionProperty.APPLICATION_NAME;
import static dev.penstock.config.PenstockSessionProperty.CONNECT_TIMEOUT;
import static dev.penstock.config.PenstockSessionProperty.MAX_QUEUED_OPERATIONS;
import static dev.penstock.config.PenstockSessionProperty.SKIP_AFTER_FAILURE;
import static dev.penstock.config.PenstockSessionProperty.STATEMENT_CACHE_SIZE;
import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.assertSkipped;
import static dev.penstock.contract.Stages.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_IDLE_RESOURCES;
import static jdk.incubator.sql2.AdbaDataSourceProperty.MAX_RESOURCES;
import static jdk.incubator.sql2.AdbaSessionProperty.CACHING;
import static jdk.incubator.sql2.AdbaSessionProperty.COMMIT_ON_CLOSE;
import static jdk.incubator.sql2.AdbaSessionProperty.EXECUTOR;
import static jdk.incubator.sql2.AdbaSessionProperty.NETWORK_TIMEOUT;
import static jdk.incubator.sql2.AdbaSessionProperty.PASSWORD;
import static jdk.incubator.sql2.AdbaSessionProperty.READ_ONLY;
import static jdk.incubator.sql2.AdbaSessionProperty.SHARDING_GROUP_KEY;
import static jdk.incubator.sql2.AdbaSessionProperty.SHARDING_KEY;
import static jdk.incubator.sql2.AdbaSessionProperty.TRANSACTION_ISOLATION;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;
import static jdk.incubator.sql2.AdbaSessionProperty.USER;
import static jdk.incubator.sql2.AdbaType.VARCHAR;
import static jdk.incubator.sql2.Session.Lifecycle.CLOSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.config.PenstockSessionProperty;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaDataSourceProperty;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.AdbaSessionProperty.Caching;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SessionProperty;
import jdk.incubator.sql2.ShardingKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PropertyTest extends Fixture {
  private static final RuntimeException VALIDATOR_BUG = new ArithmeticException();

  /** A user's property with the interface's own validation and configuration. */
  private record Custom(String name, Class<?> range, Object defaultValue, boolean isSensitive)
      implements SessionProperty {
    Custom(Class<?> range) {
      this("CUSTOM", range, null, false);
    }
  }

  /** A user's property whose value is SQL to run at attach. */
  private enum SetUp implements SessionProperty {
    SQL;

    @Override
    public Class<?> range() {
      return String.class;
    }

    @Override
    public Object defaultValue() {
      return null;
    }

    @Override
    public boolean isSensitive() {
      return false;
    }

    @Override
    public boolean validate(Object value) {
      if (value.equals("bug")) {
        throw VALIDATOR_BUG;
      }
      return true;
    }

    @Override
    public boolean configureOperation(OperationGroup<?, ?> group, Object value) {
      group.operation((String) value).submit();
      return true;
    }
  }

  private record Recording(
      String name, Class<?> range, Object defaultValue, boolean isSensitive, List<Object> calls)
      implements DataSourceProperty {
    @Override
    public void configure(DataSource source, Object value) {
      calls.addAll(List.of(source, value));
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }
  }

  @Test
  void fixedValuesCannotBeOverridden() {
    Session.Builder builder = open(builder().sessionProperty(READ_ONLY, true)).builder();
    assertEachThrows(
        IllegalArgumentException.class,
        () -> builder.property(READ_ONLY, false),
        () -> builder.property(URL, "jdbc:postgresql://" + address(server.port())),
        () -> builder.property(USER, "other"),
        () -> builder.property(PASSWORD, "other"));
  }

  @Test
  void defaultsApplyUnlessOverridden() {
    var colour = new Custom("COLOUR", String.class, "red", false);
    DataSource source =
        open(
            builder()
                .defaultSessionProperty(APPLICATION_NAME, "usual")
                .registerSessionProperty(colour));
    Session usual = source.getSession();
    Session special =
        source.builder().property(APPLICATION_NAME, "special").property(colour, "blue").build();

    assertThat(await(value(usual, "show application_name"))).isEqualTo("usual");
    assertThat(await(value(special.attach(), "show application_name"))).isEqualTo("special");
    assertThat(usual.getProperties()).containsEntry(colour, "red");
    assertThat(special.getProperties()).containsEntry(colour, "blue");
  }

  @Test
  void nullRepeatedAndInvalidPropertiesAreRefused() {
    assertEachThrows(
        IllegalArgumentException.class,
        () -> builder().property(null, 1),
        () -> builder().sessionProperty(null, 1),
        () -> builder().defaultSessionProperty(null, 1),
        () -> builder().registerSessionProperty(null),
        () -> dataSource.builder().property(null, 1),
        () -> builder().username("again"),
        () -> builder().property(MAX_RESOURCES, 1).property(MAX_RESOURCES, 1),
        () -> builder().sessionProperty(READ_ONLY, true).defaultSessionProperty(READ_ONLY, true),
        () -> builder().registerSessionProperty(READ_ONLY).sessionProperty(READ_ONLY, true),
        () -> dataSource.builder().property(READ_ONLY, true).property(READ_ONLY, true),
        () -> builder().property(MAX_RESOURCES, -1),
        () -> builder().property(MAX_IDLE_RESOURCES, 1L),
        () -> builder().sessionProperty(READ_ONLY, "true"),
        () -> builder().sessionProperty(STATEMENT_CACHE_SIZE, -1),
        () -> dataSource.builder().property(READ_ONLY, null),
        () -> dataSource.builder().property(NETWORK_TIMEOUT, ofMillis(-1)));
  }

  @Test
  void validatorsExceptionIsTheCause() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().sessionProperty(SetUp.SQL, "bug"))
        .withCause(VALIDATOR_BUG);
  }

  @Test
  void defaultValidationChecksTheRange() {
    var number = new Custom(Number.class);
    assertThat(List.of(number.validate(1), new Custom(Void.class).validate(null)))
        .containsOnly(true);
    assertThat(List.of(number.validate("1"), number.validate(null))).containsOnly(false);
    assertThat(number.configureOperation(session, 1)).isFalse();
    assertThatIllegalArgumentException().isThrownBy(() -> number.configureOperation(session, "1"));
  }

  @Test
  void cloneableValuesAreCloned() {
    var flags = new Custom(BitSet.class);
    var bits = new BitSet();
    DataSource.Builder sourceBuilder = builder().sessionProperty(flags, bits);
    Session.Builder sessionBuilder = dataSource.builder().property(flags, bits);
    bits.set(1);
    assertThat(attached(sourceBuilder).getProperties()).containsEntry(flags, new BitSet());
    assertThat(sessionBuilder.build().getProperties()).containsEntry(flags, new BitSet());
  }

  @Test
  void propertiesShowSetValuesAndDefaultsAndCannotBeChanged() {
    Map<SessionProperty, Object> properties = session.getProperties();
    assertThat(properties)
        .containsEntry(USER, server.user())
        .containsEntry(CACHING, Caching.AS_NEW)
        .containsEntry(READ_ONLY, false)
        .containsEntry(SKIP_AFTER_FAILURE, false)
        .containsEntry(CONNECT_TIMEOUT, ofSeconds(10))
        .containsEntry(ACQUIRE_TIMEOUT, ofSeconds(30))
        .containsEntry(STATEMENT_CACHE_SIZE, 256)
        .containsEntry(MAX_QUEUED_OPERATIONS, 262_144)
        .doesNotContainKey(PASSWORD);
    assertEachThrows(UnsupportedOperationException.class, () -> properties.put(READ_ONLY, true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql://me:hunter2@%s", "jdbc:postgresql://%s?password=hunter2"})
  void secretsAreNeverShown(String url) {
    var token = new Custom("TOKEN", String.class, null, true);
    DataSource source = open(blankBuilder().url(url.formatted(address(server.port()))));
    Session built = source.builder().property(token, "hunter2").build();
    assertThat(source + " " + built + " " + built.getProperties()).doesNotContain("hunter2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> blankBuilder().sessionProperty(PASSWORD, new StringBuilder("hunter2")))
        .withMessageNotContaining("hunter2");
  }

  @Test
  void standardPropertiesHaveTheirDefaults() {
    assertThat(List.of(URL, USER, PASSWORD))
        .allMatch(property -> property.range() == String.class && property.defaultValue() == null);
    assertThat(List.of(SHARDING_KEY, SHARDING_GROUP_KEY)).allMatch(p -> p.defaultValue() == null);
    assertThat(List.of(COMMIT_ON_CLOSE, READ_ONLY)).allMatch(p -> p.defaultValue().equals(false));
    assertThat(CACHING.defaultValue()).isEqualTo(Caching.AS_NEW);
    assertThat(EXECUTOR.defaultValue()).isSameAs(ForkJoinPool.commonPool());
    assertThat(NETWORK_TIMEOUT.defaultValue()).isEqualTo(ofSeconds(Long.MAX_VALUE));
    assertThat(TRANSACTION_ISOLATION.defaultValue()).isEqualTo(TransactionIsolation.READ_COMMITTED);
    assertThat(AdbaDataSourceProperty.values())
        .allMatch(p -> p.defaultValue().equals(Integer.MAX_VALUE) && p.validate(0));
    assertThat(AdbaSessionProperty.values())
        .filteredOn(SessionProperty::isSensitive)
        .containsExactly(PASSWORD);
  }

  @Test
  void everyPropertyWorksAtItsOwnDefault() {
    DataSource.Builder builder = builder();
    Stream.<SessionProperty>concat(
            Stream.of(AdbaSessionProperty.values()), Stream.of(PenstockSessionProperty.values()))
        .filter(property -> property.defaultValue() != null)
        .forEach(builder::registerSessionProperty);
    assertUsable(attached(builder));
  }

  @Test
  void userPropertysWorkPrecedesAllOtherWorkOnEveryAttach() {
    DataSource source = open(builder().sessionProperty(SetUp.SQL, "set work_mem = '7MB'"));
    for (int borrower = 0; borrower < 2; borrower++) {
      Session configured = source.builder().build();
      var submittedFirst = value(configured, "show work_mem");
      configured.attach();
      assertThat(await(submittedFirst)).isEqualTo("7MB");
      await(configured.closeOperation());
    }
  }

  @Test
  void userPropertysFailureFailsTheAttach() {
    Session broken = dataSource.builder().property(SetUp.SQL, DIVIDE_BY_ZERO).build();
    var work = insert(broken, 1);
    assertFails(attach(broken), "22012");
    assertSkipped(work);
    assertThat(broken.getSessionLifecycle()).isEqualTo(CLOSED);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void userDataSourcePropertyIsConfiguredInBuild() {
    var property = new Recording("RECORDING", String.class, "", false, new ArrayList<>());
    DataSource.Builder builder = builder().property(property, "value");
    assertThat(property.calls()).isEmpty();
    DataSource source = open(builder);
    assertThat(property.calls()).containsExactly(source, "value");
  }

  @Test
  void shardingKeysAreEqualByTheirSubkeysInOrderAndRouteNothing() {
    ShardingKey key = shardingKey("a", "b");
    assertThat(key)
        .isEqualTo(shardingKey("a", "b"))
        .hasSameHashCodeAs(shardingKey("a", "b"))
        .isNotEqualTo(shardingKey("b", "a"))
        .isNotEqualTo(shardingKey("a"));
    assertUsable(
        attached(
            builder().sessionProperty(SHARDING_KEY, key).sessionProperty(SHARDING_GROUP_KEY, key)));
  }

  private ShardingKey shardingKey(String... subkeys) {
    ShardingKey.Builder builder = session.shardingKeyBuilder();
    for (String subkey : subkeys) {
      builder = builder.subkey(subkey, VARCHAR);
    }
    return builder.build();
  }
}
