package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EnumTest extends Fixture {
  enum Status {
    NEW,
    IN_TRANSIT {},
    LOST
  }

  @BeforeEach
  void createTheTypeAfterConnecting() {
    runElsewhere("create type status as enum ('new', 'in_transit', 'returned')");
  }

  @Test
  void aLabelIsAString() {
    roundTrip("status", "'new'", Object.class, "new");
    roundTrip("status[]", "'{new,NULL}'", Object.class, new String[] {"new", null});
  }

  @Test
  void aJavaEnumMatchesLowerCaseLabels() {
    roundTrip("status", "'in_transit'", Status.class, Status.IN_TRANSIT);
    roundTrip("status[]", "'{new,NULL}'", Status[].class, new Status[] {Status.NEW, null});
    assertSends("status[]", List.of(Status.IN_TRANSIT, Status.NEW), "'{in_transit,new}'");
  }

  @Test
  void aJavaEnumIsItsNameInAText() {
    roundTrip("text", "'IN_TRANSIT'", Status.class, Status.IN_TRANSIT);
  }

  @Test
  void anExactMatchWinsAndAnAmbiguousOneIsRefused() {
    run("create type cased as enum ('new', 'NEW', 'lost', 'Lost')");
    roundTrip("cased", "'NEW'", Status.class, Status.NEW);
    assertUnsendable("cased", Status.LOST, "Lost");
  }

  @Test
  void aMissingLabelOrConstantIsAnError() {
    assertUnsendable("status", Status.LOST, "in_transit", "returned");
    assertUnreadable("'returned'::status", Status.class, "Status");
  }

  @Test
  void aLabelRenamedElsewhereCanBeSentByACachedStatement() {
    String sql = "select $1::status::text";
    for (int execution = 0; execution < 2; execution++) {
      assertThat(one(String.class, sql, Status.NEW)).isEqualTo("new");
    }
    runElsewhere("alter type status rename value 'new' to 'NEW'");
    assertThat(one(String.class, sql, Status.NEW)).isEqualTo("NEW");
  }

  @Test
  void aLabelAddedElsewhereCanBeSentByACachedStatement() {
    String sql = "select $1::status";
    for (int execution = 0; execution < 2; execution++) {
      assertThat(one(Status.class, sql, Status.NEW)).isEqualTo(Status.NEW);
    }
    runElsewhere("alter type status add value 'lost'");
    assertThat(one(Status.class, sql, Status.LOST)).isEqualTo(Status.LOST);
  }
}
