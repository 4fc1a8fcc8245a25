package dev.penstock.types;

import static dev.penstock.config.PenstockSessionProperty.BINARY_TRANSFER_DISABLE;
import static dev.penstock.config.PenstockSessionProperty.BINARY_TRANSFER_ENABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.penstock.api.Database;
import dev.penstock.type.Range;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that choose a type's format, judged by the bytes on the wire. */
class BinaryTransferTest extends Fixture {
  private static final int[] NUMBERS = {1234567, 7654321};
  private static final String NUMBERS_TEXT = "{1234567,7654321}";

  private Tap tap;

  private void connect(String query, UnaryOperator<Database.Builder> options) throws IOException {
    tap = closeAfterTest(new Tap(server));
    String url = URL.replace(":" + server.port() + "/", ":" + tap.port() + "/") + query;
    db = open(options.apply(builder().url(url)));
  }

  /** Asserts whether a value's text crosses the wire, both ways, once its statement is cached. */
  private void assertInText(boolean expected, String type, Object value, String text) {
    for (int execution = 0; execution < 2; execution++) {
      tap.forget();
      assertThat((Object) one(value.getClass(), "select $1::" + type, value)).isEqualTo(value);
    }
    assertThat(tap.sent.indexOf(text) >= 0).as("%s sent in text", type).isEqualTo(expected);
    assertThat(tap.received.indexOf(text) >= 0).as("%s read in text", type).isEqualTo(expected);
  }

  @Test
  void binaryIsTheDefault() throws IOException {
    connect("", builder -> builder);
    assertInText(false, "int4", 1234567, "1234567");
    assertInText(false, "int4[]", NUMBERS, NUMBERS_TEXT);
    assertInText(false, "text[]", new String[] {"a", "b"}, "{a,b}");
    assertInText(false, "mood[]", new String[] {"sad", "glad"}, "{sad,glad}");
    assertInText(false, "int4range", Range.closedOpen(1, 5), "[1,5)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT4_ARRAY", "int4_array", "1007", "UUID,1007"})
  void theUrlDisablesItByNameOrOid(String types) throws IOException {
    connect("?binaryTransferDisable=" + types, builder -> builder);
    assertInText(true, "int4[]", NUMBERS, NUMBERS_TEXT);
    assertInText(false, "int4", 1234567, "1234567");
  }

  @Test
  void aPropertyDisablesItAlsoForAUsersType() throws IOException {
    String moods = one(String.class, "select 'mood[]'::regtype::oid");
    connect("", builder -> builder.property(BINARY_TRANSFER_DISABLE, "INT4, DATE, " + moods));
    assertInText(true, "int4", 1234567, "1234567");
    assertInText(true, "date", LocalDate.of(2001, 2, 3), "2001-02-03");
    assertInText(true, "mood[]", new String[] {"sad", "glad"}, "{sad,glad}");
  }

  @Test
  void enablingAsksForATypeThatIsOtherwiseText() throws IOException {
    // Binary jsonb is its text after a version byte.
    String versioned = "\1[7]";
    for (String query : List.of("", "?binaryTransferEnable=JSONB")) {
      connect(query, builder -> builder);
      assertReads("'[7]'::jsonb", String.class, "[7]");
      assertThat(tap.received.indexOf(versioned) >= 0).isEqualTo(!query.isEmpty());
    }
  }

  @Test
  void enablingAnUnknownTypeGivesItsBytesFromTheFirstExecution() {
    run("create extension ltree");
    String oid = one(String.class, "select 'ltree'::regtype::oid");
    db = open(builder().property(BINARY_TRANSFER_ENABLE, oid));
    roundTrip("ltree", "'a.b'", Object.class, new byte[] {1, 'a', '.', 'b'});
  }

  @Test
  void datesThatMustComeAsTextAreAnErrorUnlessTheyAreIso() {
    Environment.SQL.enter(
        this, builder().property(BINARY_TRANSFER_DISABLE, "DATE,TIMESTAMP_ARRAY"));
    assertUnreadable("date '2001-02-03'", LocalDate.class, "DateStyle");
    assertUnreadable("array[timestamp '2001-02-03']", List.class, "DateStyle");
  }

  @Test
  void anUnknownNameListsNearMatches() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().url(URL + "?binaryTransferDisable=INT4_ARAY").build())
        .withMessageContainingAll("INT4_ARAY", "INT4_ARRAY");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder().property(BINARY_TRANSFER_ENABLE, "TIMESTAMPZ").build())
        .withMessageContainingAll("TIMESTAMPZ", "TIMESTAMPTZ");
  }

  @Test
  void aTypeCannotBeInBothLists() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                builder()
                    .property(BINARY_TRANSFER_ENABLE, "INT4")
                    .property(BINARY_TRANSFER_DISABLE, "23")
                    .build())
        .withMessageContainingAll("Both", "int4");
  }
}
