package dev.penstock.types;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.type.Geometry.Box;
import dev.penstock.type.Geometry.Point;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import dev.penstock.type.NullForMissingAttributes;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CompositeTest extends Fixture {
  record Address(String streetName, Integer number) {}

  record Person(String name, Address home, List<Address> others, Interval notice) {}

  @BeforeEach
  void createTypes() {
    run(
        """
        create type address as (street_name text, number int4);
        create table person (name text, home address, others address[], notice interval)
        """);
  }

  @Test
  void aRecordMapsByNameAtAnyDepth() {
    Address odd = new Address("a \"b\", (c) \\", -1);
    String oddSql = "row('a \"b\", (c) \\', -1)::address";
    roundTrip("address", oddSql, Address.class, odd);
    roundTrip(
        "person",
        "row('Ann', %s, array[%1$s, null], '1 mon 2 days')".formatted(oddSql),
        Person.class,
        new Person("Ann", odd, asList(odd, null), new Interval(1, 2, 0)));
  }

  @Test
  void theOrderOfComponentsDoesNotMatter() {
    record Reversed(long number, String streetName) {}
    roundTrip("address", "'(Main,7)'", Reversed.class, new Reversed(7, "Main"));
  }

  @Test
  void anAttributeWithNoComponentIsIgnoredButNeverErased() {
    record Street(String streetName) {}
    assertReads("'(Main,7)'::address", Street.class, new Street("Main"));
    Street main = new Street("Main");
    assertUnsendable("address", main, "Street", "number", "@NullForMissingAttributes");
    assertUnsendable("address[]", List.of(main), "number", "@NullForMissingAttributes");
    record Home(Street home) {}
    run("create table homes (home address)");
    assertUnsendable("homes", new Home(main), "Home.home", "@NullForMissingAttributes");
    assertFails(() -> db.copyIn("homes", Home.class, List.of(new Home(main))).join())
        .hasMessageContaining("@NullForMissingAttributes");
  }

  @Test
  void aRecordMayOptInToNullForTheAttributesThatItLacks() {
    @NullForMissingAttributes
    record Street(String streetName) {}
    assertSends("address", new Street("Main"), "'(Main,)'");
  }

  @Test
  void aCachedStatementDoesNotEraseAnAttributeThatWasAddedSince() {
    Address home = new Address("Main", 7);
    String sql = "select $1::address::text";
    assertThat(List.of(one(String.class, sql, home), one(String.class, sql, home)))
        .containsOnly("(Main,7)");
    runElsewhere("alter type address add attribute flat text");
    assertFails(() -> one(String.class, sql, home)).hasMessageContaining("flat");
  }

  @Test
  void anAnonymousRowMapsByPosition() {
    Address home = new Address("a \"b\"", 7);
    assertReads("array[row('a \"b\"', 7)]", Address[].class, new Address[] {home});
    assertUnreadable("row('Main', 7, 8)", Address.class);
    assertUnreadable("row('Main', 7.5)", Address.class);
  }

  @Test
  void componentsMayHaveClassesThatAreNotTheDefault() {
    record Site(Inet net, Box area, Map<String, String> tags, boolean[] flags, byte[] mac) {}
    run("create type site as (net cidr, area box, tags hstore, flags varbit, mac macaddr)");
    Inet net = new Inet(Dice.address(new byte[] {10, 0, 0, 0}), 8);
    Box area = new Box(new Point(1, 2), new Point(3, 4));
    Site site = new Site(net, area, Map.of("\"", ")"), new boolean[] {false, true}, new byte[6]);
    Function<Site, Object[]> parts = s -> new Object[] {s.net, s.area, s.tags, s.flags, s.mac};
    roundTrip(
        "site",
        "row('10/8', '1,2,3,4', hstore('\"', ')'), '01', '0:0:0:0:0:0')",
        site,
        parts.compose(row -> row.get(0, Site.class)),
        parts.apply(site));
  }

  @Test
  void aNullFieldIsNotAnEmptyOne() {
    record Two(String a, String b) {}
    run("create type two as (a text, b text)");
    roundTrip("two", "'(,\"\")'", Two.class, new Two(null, ""));
    roundTrip("two", "'(,)'", Two.class, new Two(null, null));
    assertReads("null::two", Two.class, null);
  }

  @Test
  void theDefaultIsTheServersText() {
    roundTrip("address", "row('Main St', 7)", Object.class, "(\"Main St\",7)");
    assertReads("row(1, 'a b', null)", Object.class, "(1,\"a b\",)");
  }

  @Test
  void aDateBesideATypeWithNoBinaryFormIsNeverMisread() {
    record Filed(String document, LocalDate day) {}
    run("create type filed as (document xml, day date)");
    Filed filed = new Filed("<a/>", LocalDate.of(2001, 2, 3));
    roundTrip("filed", "'(<a/>,2001-02-03)'", Filed.class, filed);
    Environment.SQL.enter(this, builder());
    assertSends("filed", filed, "'(<a/>,2001-02-03)'");
    assertUnreadable("'(<a/>,2001-02-03)'::filed", Filed.class, "DateStyle");
  }

  @Test
  void droppedAttributesAreLeftOut() {
    run("create type gap as (gone int, street_name text, number int); ");
    run("alter type gap drop attribute gone");
    roundTrip("gap", "'(Main,7)'", Address.class, new Address("Main", 7));
  }

  @Test
  void aCompositeIsAColumnOfARowsRecord() {
    Person ann = new Person("Ann", new Address("Main", 7), List.of(), new Interval(1, 0, 0));
    db.batch("insert into person values ($1, $2, $3, $4)", List.of(ann, ann)).join();
    for (int execution = 0; execution < 2; execution++) {
      assertThat(db.sql("table person").list(Person.class).join()).containsExactly(ann, ann);
      assertThat(one(Person.class, "select p from person p limit 1")).isEqualTo(ann);
    }
  }

  @Test
  void aRecordThatDoesNotFitIsAnError() {
    record Wider(String streetName, int number, String city) {}

    record Primitive(String streetName, int number) {}
    record Huge(String streetName, long number) {}
    assertUnreadable("'(Main,7)'::address", Wider.class, "city");
    assertUnreadable("'(Main,)'::address", Primitive.class, "number", "NULL");
    assertUnsendable("address", new Wider("Main", 7, "Oslo"), "city");

    assertUnsendable("address", new Huge("Main", 1L << 40), "number");
  }
}
