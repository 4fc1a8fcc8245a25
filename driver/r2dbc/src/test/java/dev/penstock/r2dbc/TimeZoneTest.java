package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryOptions;
import io.r2dbc.spi.Option;
import java.net.URL;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.annotation.Id;
import org.springframework.data.r2dbc.core.R2dbcEntityTemplate;
import reactor.core.publisher.Flux;

class TimeZoneTest extends Fixture {
  private static final String URL = url("penstock", SERVER.port());
  private static final String MIDNIGHT = "timestamptz '2024-01-01 00:00Z'";

  private final TimeZone usual = TimeZone.getDefault();

  record Moments(
      @Id Long id,
      LocalDateTime localInTz,
      LocalDateTime localInPlain,
      Instant instantInTz,
      Instant instantInPlain,
      OffsetDateTime offsetInTz,
      ZonedDateTime zonedInTz,
      LocalDate dateInTz,
      LocalDate dateInDate,
      LocalTime timeInTime,
      OffsetTime timeInTimetz,
      List<LocalDateTime> localsInTz,
      List<Instant> instantsInTz,
      List<Instant> instantsInPlain) {}

  @AfterEach
  void restoreTheJvmsZone() {
    TimeZone.setDefault(usual);
  }

  private static <T> T read(ConnectionFactory factory, String expression, Class<T> type) {
    return Flux.usingWhen(
            factory.create(),
            on -> column(on.createStatement("select " + expression), type),
            Connection::close)
        .blockLast();
  }

  private <T> T read(String expression, Class<T> type) {
    return column(sql("select " + expression), type).blockLast();
  }

  private static void assertOffset(ConnectionFactory factory, String offset) {
    ZoneOffset expected = ZoneOffset.of(offset);
    assertThat(read(factory, "extract(timezone from %s)".formatted(MIDNIGHT), Integer.class))
        .isEqualTo(expected.getTotalSeconds());
    assertThat(read(factory, MIDNIGHT, OffsetDateTime.class).getOffset()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "America/New_York", "Asia/Kolkata", "GMT-03:30", "PST"})
  void springDataLoadsAndSavesEveryTimeUnchanged(String jvmZone) {
    TimeZone.setDefault(TimeZone.getTimeZone(jvmZone));
    try (Database db = Penstock.connect(SERVER.url())) {
      for (ConnectionFactory factory :
          List.of(ConnectionFactories.get(URL), PenstockConnectionFactory.of(db))) {
        assertSurvives(new R2dbcEntityTemplate(factory), LocalDateTime.of(2024, 1, 1, 7, 0));
        assertSurvives(new R2dbcEntityTemplate(factory), LocalDateTime.of(2024, 7, 1, 23, 30));
      }
    }
  }

  private void assertSurvives(R2dbcEntityTemplate template, LocalDateTime local) {
    run(
        """
        drop table if exists moments;
        create table moments (id bigint primary key, local_in_tz timestamptz,
          local_in_plain timestamp, instant_in_tz timestamptz, instant_in_plain timestamp,
          offset_in_tz timestamptz, zoned_in_tz timestamptz, date_in_tz timestamptz,
          date_in_date date, time_in_time time, time_in_timetz timetz, locals_in_tz timestamptz[],
          instants_in_tz timestamptz[], instants_in_plain timestamp[])
        """);
    OffsetDateTime offset = local.atZone(ZoneId.systemDefault()).toOffsetDateTime();
    Instant instant = offset.toInstant();
    Moments saved =
        new Moments(
            1L,
            local,
            local,
            instant,
            instant,
            offset,
            offset.toZonedDateTime(),
            local.toLocalDate(),
            local.toLocalDate(),
            local.toLocalTime(),
            offset.toOffsetTime(),
            List.of(local, local.plusMonths(6)),
            List.of(instant),
            List.of(instant));

    await(template.insert(saved));
    Moments loaded = await(template.select(Moments.class).one());
    assertThat(loaded).isEqualTo(saved);
    await(template.update(loaded));
    assertThat(await(template.select(Moments.class).one())).isEqualTo(saved);
  }

  @ParameterizedTest
  @CsvSource({
    "%2B02:00, +02:00", "+02:00, +02:00", "-02:00, -02:00", "%2B2, +02:00", "2, +02:00",
    "02:00, +02:00", "%2B0530, +05:30", "-00:30, -00:30", "UTC%2B2, +02:00", "utc-2, -02:00",
    "UT%2B02:00, +02:00", "GMT+2, +02:00", "GMT-0330, -03:30", "%2B13, +13:00", "Z, Z",
    "Etc/GMT%2B2, -02:00", "asia/tokyo, +09:00"
  })
  void aPositiveOffsetLiesEast(String option, String offset) {
    assertOffset(ConnectionFactories.get(URL + "?timeZone=" + option), offset);
  }

  @Test
  void theOptionTakesJavasZones() {
    ZoneOffset east = ZoneOffset.ofHours(2);
    for (Object zone : List.of(east, ZoneId.of("UTC+2"), TimeZone.getTimeZone(east))) {
      ConnectionFactoryOptions options =
          ConnectionFactoryOptions.parse(URL)
              .mutate()
              .option(Option.valueOf("timeZone"), zone)
              .build();
      assertOffset(ConnectionFactories.get(options), "+02:00");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ConnectionFactories.get(URL + "?timeZone=-25"))
        .withMessageContaining("18 hours");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'Europe/Berlin'",
        "'+02:00'",
        "'UTC+3'",
        "-7",
        "5.5",
        "interval '-3:30' hour to minute",
        "'EST'",
        "'EST5EDT'",
        "'Etc/GMT-4'"
      })
  void aTimeHasTheOffsetThatTheServerWouldPrint(String zone) {
    run("set time zone " + zone);
    LocalDateTime local = read(MIDNIGHT + "::timestamp", LocalDateTime.class);
    Instant instant = Instant.parse("2024-01-01T00:00:00Z");
    String array = "array[%s, null, 'infinity']".formatted(MIDNIGHT);

    OffsetDateTime inText = (OffsetDateTime) read(MIDNIGHT, Object.class);
    assertThat(inText.toLocalDateTime()).isEqualTo(local);
    assertThat(inText.toInstant()).isEqualTo(instant);
    assertThat(read(MIDNIGHT, Object.class)).as("in binary").isEqualTo(inText);
    assertThat(read(MIDNIGHT, ZonedDateTime.class).toLocalDateTime()).isEqualTo(local);
    assertThat(read(MIDNIGHT, Instant.class)).isEqualTo(instant);
    assertThat(read(array, OffsetDateTime[].class))
        .containsExactly(inText, null, OffsetDateTime.MAX);
    assertThat(((List<?>) read(array, List.class)).get(0)).isEqualTo(inText);
    assertThat(read("array[%s]".formatted(array), OffsetDateTime[][].class)[0][0].toLocalDateTime())
        .isEqualTo(local);
  }

  @Test
  void aDatabaseKeepsItsOwnZoneAndLendsTheJvmsUnlessItWasGivenOne() {
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
    String servers = OTHER.sql("show timezone").one(String.class).join();
    Database.Builder builder = Penstock.builder().url(SERVER.url()).maxConnections(1);

    try (Database db = builder.build()) {
      ConnectionFactory factory = PenstockConnectionFactory.of(db);
      assertOffset(factory, "+05:45");
      assertThat(read(factory, "pg_backend_pid()", Integer.class))
          .isEqualTo(read(factory, "pg_backend_pid()", Integer.class));
      assertThat(db.sql("show timezone").one(String.class).join()).isEqualTo(servers);
    }
    try (Database db = builder.setting("TimeZone", "Asia/Tokyo").build()) {
      assertOffset(PenstockConnectionFactory.of(db), "+09:00");
    }
  }
}
