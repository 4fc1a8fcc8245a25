package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.type.BoundedArray;
import dev.penstock.type.Geometry;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import dev.penstock.type.JacksonJson;
import dev.penstock.type.Json;
import dev.penstock.type.Range;
import dev.penstock.type.SparseVector;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.annotation.Id;
import org.springframework.data.r2dbc.core.R2dbcEntityTemplate;
import tools.jackson.databind.json.JsonMapper;

/** Penstock's value classes as properties, with no converters. */
class EntityTest extends Fixture {
  private final R2dbcEntityTemplate template = new R2dbcEntityTemplate(FACTORY);

  record Site(
      @Id Integer id,
      Json doc,
      Interval span,
      Geometry.Point spot,
      Geometry.Path route,
      Inet host,
      Inet network,
      String address,
      Range<LocalDate> open,
      BoundedArray<Integer[]> floors,
      List<Json> notes,
      List<Geometry.Point> doors) {}

  record Page(@Id Integer id, Json doc) {}

  @Test
  void valuesAreLoadedAsTheyWereSaved() {
    run(
        """
        create table site (id serial primary key, doc jsonb, span interval, spot point, route path,
          host inet, network cidr, address inet default '10.0.0.1', open daterange, floors int[],
          notes jsonb[], doors point[])
        """);
    Geometry.Point point = new Geometry.Point(1, 2);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    Function<Integer, Site> site =
        id ->
            new Site(
                id,
                Json.ofText("{\"a\": [1, 2]}"),
                new Interval(1, 2, 3),
                point,
                new Geometry.Path(List.of(point, point), false),
                new Inet(loopback, 8),
                Inet.of(loopback),
                id == null ? null : "10.0.0.1",
                Range.closedOpen(LocalDate.of(2024, 1, 1), null),
                new BoundedArray<>(new Integer[] {1, 2}, List.of(1)),
                List.of(Json.ofText("1"), Json.ofText("\"a\"")),
                List.of(point));

    await(template.insert(site.apply(null)));
    assertThat(await(template.select(Site.class).one())).isEqualTo(site.apply(1));

    run("alter table site alter address type text");
    Site empty = new Site(1, null, null, null, null, null, null, null, null, null, null, null);
    await(template.update(empty));
    assertThat(await(template.select(Site.class).one())).isEqualTo(empty);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"a\": 1.10}", "null", "\"a\"", "\"{}\"", "\"12\"", "[]"})
  void jsonTextIsStoredAsItIsAndSurvivesALoadAndASave(String text) {
    run("drop table if exists page; create table page (id serial primary key, doc jsonb)");

    await(template.insert(new Page(null, Json.ofText(text))));
    await(template.update(await(template.select(Page.class).one())));

    assertThat(text(connection, "select doc::text from page")).isEqualTo(text);
  }

  /** Boot's mapper reads a decimal as a double. */
  @Test
  void aPlainMapperChangesNoNumberOfAProperty() {
    run("drop table if exists page; create table page (id serial primary key, doc jsonb)");
    try (Database db =
        Penstock.builder().url(SERVER.url()).json(JacksonJson.of(new JsonMapper())).build()) {
      R2dbcEntityTemplate plain = new R2dbcEntityTemplate(PenstockConnectionFactory.of(db));
      List<BigDecimal> numbers =
          List.of(new BigDecimal("12345678901234567.89"), new BigDecimal("1.10"));

      await(plain.insert(new Page(null, new Json(Map.of("a", numbers)))));
      await(plain.update(await(plain.select(Page.class).one())));
    }

    assertThat(text(connection, "select doc::text from page"))
        .isEqualTo("{\"a\": [12345678901234567.89, 1.10]}");
  }

  @Test
  void jsonTextIsNeverTakenForAString() {
    Json text = new Json(" {\"a\": 1}");
    for (Object value : List.of(text, new Json[] {text}, List.of(text))) {
      assertThatThrownBy(() -> sql("select $1::jsonb").bind(0, value).execute())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("Json.ofText");
    }
  }

  record Embedding(SparseVector dense, SparseVector sparse) {}

  /** pgvector's types read as this text by default. */
  @Test
  void aVectorsTextLoadsAsASparseVector() {
    run("create table embedding as select '[0,0.5,0]' dense, '{2:0.5}/3' sparse");
    SparseVector expected = SparseVector.of(new float[] {0, 0.5f, 0});

    assertThat(await(template.select(Embedding.class).one()))
        .isEqualTo(new Embedding(expected, expected));
  }
}
