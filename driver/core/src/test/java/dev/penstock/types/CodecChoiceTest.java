package dev.penstock.types;

import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which of the application's codecs a value goes through. */
class CodecChoiceTest extends Fixture {
  @Test
  void aCodecForAClassThatTheDriverKnowsIsUsedToSendToo() {
    db =
        open(
            builder()
                .setting("TimeZone", "Asia/Tokyo")
                .codec(
                    "timestamp",
                    Instant.class,
                    text -> LocalDateTime.parse(text.replace(' ', 'T')).toInstant(UTC),
                    instant -> LocalDateTime.ofInstant(instant, UTC).toString()));
    Instant noon = Instant.parse("2020-01-02T12:00:00Z");
    roundTrip("timestamp", "'2020-01-02 12:00'", Instant.class, noon);
    roundTrip("timestamp[]", "'{2020-01-02 12:00}'", Instant[].class, new Instant[] {noon});
    assertSends("timestamp[]", List.of(noon), "'{2020-01-02 12:00}'");
    roundTrip("timestamptz", "'2020-01-02 12:00Z'", Instant.class, noon);
    run("create table t (v timestamp)");
    db.batch("insert into t values ($1)", List.of(noon, noon)).join();
    assertThat(db.sql("select v from t").list(Instant.class).join()).containsExactly(noon, noon);
  }

  @Test
  void twoCodecsThatMightBeMeantAreAnError() {
    record Length(int metres) {}
    run("create domain metres as int; create domain kilometres as int");
    run("create table t (v kilometres)");
    db =
        open(
            builder()
                .codec(
                    "metres",
                    Length.class,
                    text -> new Length(Integer.parseInt(text)),
                    length -> "" + length.metres())
                .codec(
                    "kilometres",
                    Length.class,
                    text -> new Length(1000 * Integer.parseInt(text)),
                    length -> "" + length.metres() / 1000));
    assertSends("kilometres", new Length(2000), "2");
    assertUnreadable("2::kilometres", Length.class, "metres", "kilometres");
  }
}
