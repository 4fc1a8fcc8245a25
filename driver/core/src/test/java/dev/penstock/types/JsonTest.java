package dev.penstock.types;

import static dev.penstock.config.PenstockSessionProperty.JSON_CODEC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.api.Database;
import dev.penstock.type.JacksonJson;
import dev.penstock.type.Json;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class JsonTest extends Fixture {
  record Meta(String note, List<Integer> sizes, BigDecimal price) {}

  private static final Meta META = new Meta("é\"", List.of(1, 2), new BigDecimal("0.10"));
  private static final String META_SQL = "'{\"note\":\"é\\\"\",\"sizes\":[1,2],\"price\":0.10}'";

  static Stream<Database.Builder> mappers() {
    return Stream.of(
        builder(),
        builder().json(JacksonJson.of(new tools.jackson.databind.ObjectMapper())),
        builder()
            .property(
                JSON_CODEC, JacksonJson.of(new com.fasterxml.jackson.databind.ObjectMapper())));
  }

  @ParameterizedTest
  @MethodSource("mappers")
  void objectsGoThroughTheMapperAloneAndNested(Database.Builder builder) {
    record Holder(Meta item, List<Meta> items, Map<String, Long> wrapped) {}
    db = open(builder);
    for (String type : List.of("json", "jsonb")) {
      String meta = META_SQL + "::" + type;
      roundTrip(type, meta, Meta.class, META);
      roundTrip(type + "[]", "array[" + meta + ", null]", Meta[].class, new Meta[] {META, null});
      roundTrip(type, "'{\"a\":[true]}'", Map.class, Map.of("a", List.of(true)));
      List<Meta> list = List.of(META);
      roundTrip(type, "'[' || " + META_SQL + " || ']'", list, r -> r.getList(0, Meta.class), list);
      roundTrip(
          type + "_holder",
          "row(%s, array[%1$s], '{\"n\":1}')".formatted(meta),
          Holder.class,
          new Holder(META, list, Map.of("n", 1L)));
    }
  }

  @Test
  void aStringIsJsonTextUnlessItIsWrapped() {
    String text = "{\"a\":1}";
    assertThat(one(String.class, "select jsonb_typeof($1::jsonb)", text)).isEqualTo("object");
    assertThat(one(String.class, "select $1::jsonb #>> '{}'", new Json(text))).isEqualTo(text);
    assertSends("jsonb", new Json(List.of(1, 2)), "'[1, 2]'");
  }

  @Test
  void jsonsNullIsNotSqls() {
    assertReads("'null'::jsonb", String.class, "null");
    assertReads("'null'::jsonb", Meta.class, null);
    assertReads("null::jsonb", String.class, null);
    assertUnreadable("'null'::jsonb", int.class);
  }

  @Test
  void aRecordsComponentKeepsItsGenericType() {
    record Order(int id, Map<String, List<Meta>> metas) {}
    String sql = "select 1 id, jsonb_build_object('k', array[" + META_SQL + "::jsonb]) metas";
    assertThat(List.of(one(Order.class, sql), one(Order.class, sql)))
        .containsOnly(new Order(1, Map.of("k", List.of(META))));
  }

  @Test
  void whatTheMapperRefusesNamesTheColumn() {
    assertUnreadable("'{\"sizes\":[1.5]}'::jsonb", Meta.class);
    assertUnreadable("'[]'::json", Meta.class);
  }

  @Test
  void onlyAnObjectMapperMakesACodec() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JacksonJson.of("mapper"))
        .withMessageContaining("ObjectMapper");
  }
}
