package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.penstock.type.Json;
import dev.penstock.type.Range;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Where a JSON mapper, left to itself, would lose a value and say nothing. */
class JsonMappingTest extends Fixture {
  record Address(String street, String zipCode) {}

  enum Size {
    SMALL,
    LARGE;

    @Override
    public String toString() {
      return "for display";
    }
  }

  static final class Sealed {
    private final int secret = 7;

    @Override
    public String toString() {
      return "Sealed " + secret;
    }
  }

  @Test
  void aKeyInSnakeCaseIsNotLeftAsNull() {
    record Route(Map<String, List<Address>> stops) {}
    String address = "jsonb_build_object('street', 'Main', 'zip_code', '150')";
    assertUnreadable(address, Address.class, "zip_code", "zipCode");
    assertUnreadable("array[" + address + "]", Address[].class, "zip_code");
    assertUnreadable(
        "jsonb_build_object('stops', jsonb_build_object('a', array[" + address + "]))",
        Route.class,
        "zip_code");
    assertReads("'{\"zip_code\": null}'::jsonb", Address.class, new Address(null, null));
  }

  @Test
  void aMapperMayKnowTheKeyInSnakeCase() {
    record Renamed(@JsonProperty("zip_code") String zipCode) {}
    record Aliased(@JsonAlias("zip_code") String zipCode) {}
    assertReads("'{\"zip_code\": \"1\"}'::jsonb", Renamed.class, new Renamed("1"));
    assertReads(
        "'[{\"zip_code\": \"1\"}, {}]'::jsonb",
        Aliased[].class,
        new Aliased[] {new Aliased("1"), new Aliased(null)});
  }

  @Test
  void aRowsRecordIsNotFilledFromItsOwnJsonColumn() {
    record Document(String title, Map<String, Object> body) {}
    assertFails(() -> one(Document.class, "select '{\"a\": 1}'::jsonb as body"))
        .hasMessageContainingAll("Document.body", "another name");
  }

  @Test
  void aRangeKeepsItsBounds() {
    record Offer(Range<Integer> ages, Range<Integer> none) {}
    Offer offer = new Offer(Range.closedOpen(18, null), Range.empty());
    assertThat(one(Offer.class, "select $1::jsonb", offer)).isEqualTo(offer);
  }

  @Test
  void aWrappedValueReadsBackAsItWasSent() {
    record Event(int id, Json payload) {}
    Json payload = new Json(Map.of("value", 1, "other", 2));
    assertThat(one(Event.class, "select 1 id, $1::jsonb payload", payload).payload())
        .isEqualTo(payload);
    assertThat(one(Json.class, "select $1::jsonb as value", payload)).isEqualTo(payload);
    assertReads("'null'::jsonb", Json.class, null);
  }

  @Test
  void anEnumIsItsNameAndNeverItsOrdinal() {
    roundTrip("jsonb", "'\"LARGE\"'", Size.class, Size.LARGE);
    assertUnreadable("'1'::jsonb", Size.class);
  }

  @Test
  void anObjectWithNoPropertiesIsNotSentAsAnEmptyOne() {
    record Nothing() {}
    assertUnsendable("jsonb", new Sealed());
    assertSends("jsonb", new Nothing(), "'{}'");
  }
}
