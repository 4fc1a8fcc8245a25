package dev.penstock.r2dbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.r2dbc.spi.Blob;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Period;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.r2dbc.core.R2dbcEntityTemplate;
import reactor.core.publisher.Flux;

class ValuesTest extends Fixture {
  private <T> T read(String expression, Class<T> type) {
    return column(sql("select " + expression), type).blockLast();
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}", "[65, 66]", "\"QUI=\"", "\"é\"", "null"})
  void jsonReadAsBytesIsItsText(String json) {
    byte[] text = json.getBytes(UTF_8);
    for (String type : new String[] {"json", "jsonb"}) {
      String value = "'%s'::%s".formatted(json, type);
      String array = "array[%s, null]".formatted(value);

      assertThat(read(value, byte[].class)).isEqualTo(text);
      assertThat(read(value, ByteBuffer.class)).isEqualTo(ByteBuffer.wrap(text));
      assertThat(await(read(value, Blob.class).stream())).isEqualTo(ByteBuffer.wrap(text));
      assertThat(read(array, byte[][].class)).isDeepEqualTo(new byte[][] {text, null});
      assertThat(read(array, ByteBuffer[].class)).containsExactly(ByteBuffer.wrap(text), null);
      assertThat(
              Flux.from(sql("select null::" + type).execute())
                  .concatMap(rows -> rows.map(row -> Optional.ofNullable(row.get(0, byte[].class))))
                  .blockLast())
          .isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 day", "24:00:00", "1 year 2 mons -3 days +04:05:06.000007"})
  void anIntervalIsWrittenBackUnchanged(String interval) {
    String value = "interval '%s'".formatted(interval);

    assertThat(textOf(read(value, Object.class))).isEqualTo(interval);
    assertThat(textOf(read("array[%s]".formatted(value), Object.class)))
        .isEqualTo(read("array[%s]::text".formatted(value), String.class));
  }

  private String textOf(Object value) {
    return column(sql("select concat($1)").bind(0, value), String.class).blockLast();
  }

  record Term(Duration notice, Period length) {}

  @Test
  void springDataLoadsAnIntervalAsADurationOrAPeriod() {
    run("create table term as select interval '90 min' notice, interval '1 year 2 days' length");

    assertThat(await(new R2dbcEntityTemplate(FACTORY).select(Term.class).one()))
        .isEqualTo(new Term(Duration.ofMinutes(90), Period.of(1, 0, 2)));
  }
}
