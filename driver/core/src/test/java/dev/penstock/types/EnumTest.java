package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import dev.penstock.api.Tx;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @ParameterizedTest
  @ValueSource(strings = {"LOST", "lost"})
  void labelsThatChangedAfterTheSnapshotCanBeSent(String label) {
    record Parcel(Status status) {}
    run("create table parcel (status status)");
    db.transactionBlocking(
        Tx.repeatableRead(),
        tx -> {
          Function<Query, String> text = query -> query.one(String.class).join();
          String plain = "select $1::status::text";
          assertThat(text.apply(tx.sql(plain, Status.NEW))).isEqualTo("new");
          runElsewhere("alter type status add value '" + label + "'");
          runElsewhere("alter type status rename value 'in_transit' to 'In_Transit'");
          List<Parcel> parcels = List.of(new Parcel(Status.LOST), new Parcel(Status.IN_TRANSIT));
          tx.copyIn("parcel", Parcel.class, parcels).join();
          assertThat(tx.sql("table parcel").list(String.class).join())
              .containsExactly(label, "In_Transit");
          assertThat(text.apply(tx.sql(plain, Status.LOST))).isEqualTo(label);
          assertThat(text.apply(tx.sql("select $1::status[]::text", List.of(Status.LOST))))
              .isEqualTo("{" + label + "}");
          assertThat(text.apply(tx.sql("select $1::parcel::text", new Parcel(Status.LOST))))
              .isEqualTo("(" + label + ")");
          return null;
        });
  }

  @Test
  void aTransactionThatAddsALabelCanStillSendTheOldOnes() {
    String sent =
        db.transactionBlocking(
            Tx.repeatableRead(),
            tx -> {
              tx.script("alter type status add value 'lost'").join();
              return tx.sql("select $1::status::text", Status.NEW).one(String.class).join();
            });
    assertThat(sent).isEqualTo("new");
  }

  @Test
  void aLabelAddedElsewhereCanBeCopied() {
    record Parcel(Status status) {}
    run("create table parcel (status status)");
    db.copyIn("parcel", Parcel.class, List.of(new Parcel(Status.NEW))).join();
    runElsewhere("alter type status add value 'lost'");
    db.copyIn("parcel", Parcel.class, List.of(new Parcel(Status.LOST))).join();
    assertThat(db.sql("table parcel").list(String.class).join()).containsExactly("new", "lost");
  }
}
