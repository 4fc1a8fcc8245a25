package dev.penstock.types;

import static dev.penstock.config.PenstockSessionProperty.TYPE_CODECS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.type.Range;
import dev.penstock.type.TypeCodec;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UserCodecTest extends Fixture {
  record Email(String text) {
    Email {
      if (!text.contains("@")) {
        throw new IllegalArgumentException("no at sign");
      }
    }
  }

  private static final Email ANN = new Email("\"Ann, B\"@example.com");
  private static final String ANN_SQL = quote(ANN.text()) + "::citext";

  @ParameterizedTest
  @ValueSource(strings = {"citext", "fixed.citext"})
  void aCodecServesItsTypeAloneAndNested(String typeName) {
    record Directory(Range<Email> page) {}
    record Contact(Email item, List<Email> items, Email wrapped) {}
    db = open(builder().codec(typeName, Email.class, Email::new, Email::text));
    roundTrip("citext", ANN_SQL, Email.class, ANN);
    roundTrip("citext[]", "array[" + ANN_SQL + ", null]", Email[].class, new Email[] {ANN, null});
    run("create type directory as (page citext_range)");
    roundTrip(
        "directory",
        "row(citext_range(" + ANN_SQL + ", null))",
        Directory.class,
        new Directory(Range.closed(ANN, null)));
    roundTrip(
        "citext_holder",
        "row(%s, array[%1$s], %1$s)".formatted(ANN_SQL),
        Contact.class,
        new Contact(ANN, List.of(ANN), ANN));
    assertReads(ANN_SQL, String.class, ANN.text());
  }

  @Test
  void aCodecForABuiltInTypeSeesItsTextEvenFromBinary() {
    record Day(String text) {}
    var codec = new TypeCodec<>("date", Day.class, Day::new, Day::text);
    db = open(builder().property(TYPE_CODECS, List.of(codec)));
    roundTrip("date", "'Feb 3 2001'", Day.class, new Day("2001-02-03"));
    roundTrip("date[]", "'{Feb 3 2001}'", Day[].class, new Day[] {new Day("2001-02-03")});
    roundTrip("date", "'Feb 3 2001'", LocalDate.class, LocalDate.of(2001, 2, 3));
  }

  @Test
  void aCodecThatThrowsFailsOnlyItsValue() {
    Function<Email, String> refuse =
        email -> {
          throw new IllegalStateException();
        };
    db = open(builder().codec("citext", Email.class, Email::new, refuse));
    assertUnreadable("'nobody'::citext", Email.class);
    assertUnsendable("citext", ANN);
  }

  @Test
  void citextIgnoresCaseAgainstAStringOrAList() {
    assertThat(one(boolean.class, "select 'Ann'::citext = $1", "aNN")).isTrue();
    assertThat(one(boolean.class, "select 'Ann'::citext = any($1)", List.of("aNN"))).isTrue();
  }
}
