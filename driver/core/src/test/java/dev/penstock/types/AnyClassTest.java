package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Query;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows as beans, classes with a constructor, Maps and nested objects; and wrappers both ways. */
class AnyClassTest extends Fixture {
  static class Entity<K> {
    private K id;

    public K getId() {
      return id;
    }
  }

  public static class Account extends Entity<Long> {
    public List<Instant> logins;
    private String name;
    private boolean isOpen;
    private int tenths;
    private transient String cached = "kept";

    public void setOwnerName(String ownerName) {
      name = "set " + ownerName;
    }

    public void setOpen(boolean open) {
      isOpen = open;
    }

    public int getTenths() {
      return tenths;
    }

    public void setTenths(int tenths) {
      this.tenths = tenths;
    }

    public void setTenths(String ignored) {
      throw new AssertionError(ignored);
    }

    public void setCached(String cached) {
      this.cached = cached;
    }

    public String getDerived() {
      return name + tenths;
    }
  }

  static final class Line {
    final long id;
    final String sku;
    final double unitPrice;
    final String label;
    String note;

    Line(long id, double unitPrice, String sku, String label) {
      this.id = id;
      this.unitPrice = unitPrice;
      this.sku = sku;
      this.label = label;
    }

    public void setNote(String note) {
      this.note = note;
    }
  }

  /** As a bean it would keep its default id. */
  public static final class Defaulted {
    public final int id;
    public String name;

    Defaulted() {
      this(-1, "");
    }

    Defaulted(int id, String name) {
      this.id = id;
      this.name = name;
    }
  }

  /** What Kotlin makes of a data class under {@code @JvmOverloads}. */
  public static final class Data {
    private final int id;
    private final String name;

    Data(int id) {
      this(id, "default");
    }

    Data(int id, String name) {
      this.id = id;
      this.name = name;
    }

    public int component1() {
      return id;
    }

    public String component2() {
      return name;
    }
  }

  static final class Undecided {
    Undecided(int a) {}

    Undecided(int a, int b) {}
  }

  static final class Sku {
    private final String code;

    Sku(String code) {
      this.code = code;
    }
  }

  record Id(long value) {}

  record Email(String address) {}

  record Tags(List<String> values) {}

  record Box<T>(T value) {}

  record Customer(Id id, String name) {}

  private static final String ACCOUNT =
      "select 7 as id, array['epoch'::timestamptz] as logins, 'Kit' as owner_name, true as is_open, 3 as tenths";

  /** The first result is text, and the second binary. */
  private <T> List<T> twice(Class<T> type, String sql, Object... arguments) {
    return Arrays.asList(one(type, sql, arguments), one(type, sql, arguments));
  }

  @Test
  void beanIsFilledThroughSettersAndFields() {
    for (Account account : twice(Account.class, ACCOUNT + ", 'x' as cached, 0 as extra")) {
      assertThat(account.getId()).isEqualTo(7L);
      assertThat(account.logins).containsExactly(Instant.EPOCH);
      assertThat(account.getDerived()).isEqualTo("set Kit3");
      assertThat(account.isOpen).isTrue();
      assertThat(account.cached).isEqualTo("kept");
    }
  }

  @Test
  void beanRefusesWhatWouldLeaveAPropertyUnset() {
    assertFails(() -> one(Account.class, ACCOUNT.replace("owner_name", "owner")))
        .hasMessageContainingAll("Account.ownerName needs a column owner_name", "transient");
    assertFails(() -> one(Account.class, ACCOUNT.replace("3 as", "null::int as")))
        .hasMessageContainingAll("tenths is NULL", "Integer");
  }

  @Test
  void constructorTakesColumnsByNameAndSettersTheRest() {
    for (Line line :
        twice(
            Line.class,
            "select 'b' as label, 'n' as note, 'a' as sku, 1.5::float8 as unit_price, 2 as id")) {
      assertThat(List.of(line.id, line.unitPrice, line.sku, line.label, line.note))
          .isEqualTo(List.of(2L, 1.5, "a", "b", "n"));
    }
    assertThat(one(Defaulted.class, "select 5 as id, 'x' as name").id).isEqualTo(5);
    assertThat(one(Data.class, "select 'x' as name, 5 as id").component2()).isEqualTo("x");
  }

  @Test
  void classThatCannotBeMadeSaysWhy() {
    class Inner {
      public int a;
    }
    assertFails(() -> one(Inner.class, "select 1 as a"))
        .hasMessageContainingAll("inner class", "static");
    assertFails(() -> one(Undecided.class, "select 1 as a, 2 as b"))
        .hasMessageContaining("several constructors");
    assertFails(() -> one(String.class, "select 1 as a, 2 as b"))
        .hasMessageContainingAll("returned a, b", "a bean");
  }

  @Test
  void parameterNamesComeFromEitherCompilerFlag(@TempDir Path folder) throws Exception {
    Path source =
        Files.writeString(
            folder.resolve("Pair.java"),
            """
    public class Pair {
      final String text;
      Pair(String b, String a) { text = a + b + 1234567890123L * b.length(); }
      public String toString() { return text; }
    }""");
    for (String flag : List.of("-parameters", "-g", "-g:none")) {
      assertThat(
              ToolProvider.getSystemJavaCompiler()
                  .run(null, null, null, "-proc:none", flag, source.toString()))
          .isZero();
      try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
        Class<?> pair = loader.loadClass("Pair");
        String sql = "select 'x' as a, 'y' as b";
        if (flag.equals("-g:none")) {
          assertFails(() -> one(pair, sql)).hasMessageContaining("-parameters");
        } else {
          assertThat(one(pair, sql)).hasToString("xy1234567890123");
        }
      }
    }
  }

  @Test
  void compositeReadsAsABean() {
    run("create type pair as (name text, id int)");
    for (Defaulted read : twice(Defaulted.class, "select ('x', 4)::pair")) {
      assertThat(read.name + read.id).isEqualTo("x4");
    }
  }

  @Test
  void mapHoldsEachColumnInOrder() {
    for (Map<?, ?> row : twice(Map.class, "select 2 as b, null as a, 'x' as \"C c\"")) {
      assertThat(row).hasToString("{b=2, a=null, C c=x}");
    }
    assertThat((Object) one(Map.class, "select 1::int8 as n")).isEqualTo(Map.of("n", 1L));
    assertThat((Object) one(Map.class, "select '{\"k\": \"v\"}'::jsonb as doc"))
        .isEqualTo(Map.of("k", "v"));
    assertThat((Object) one(Map.class, "select 'k=>v'::hstore as doc")).isEqualTo(Map.of("k", "v"));
    assertFails(() -> one(Map.class, "select 1 as id, 2 as id"))
        .hasMessageContainingAll("id, id", "AS");
  }

  @Test
  void wrapperMapsAsItsValue() {
    roundTrip("int8", "7", Id.class, new Id(7));
    roundTrip("int4", "7", Id.class, new Id(7));
    roundTrip("citext", "'a@b'", Email.class, new Email("a@b"));
    roundTrip("inet", "'10.0.0.1'", Email.class, new Email("10.0.0.1"));
    roundTrip("text[]", "array['a', 'b']", Tags.class, new Tags(List.of("a", "b")));
    List<Id> ids = List.of(new Id(1), new Id(2));
    roundTrip("int8[]", "array[1, 2]", ids, row -> row.getList(0, Id.class), ids);
    assertThat(one(Id.class, "select count(*)")).isEqualTo(new Id(1));
    assertThat(one(Id.class, "select null::int8 as id")).isNull();
    assertThat(one(boolean.class, "select $1::text is null", new Email(null))).isTrue();
    assertThat(one(Sku.class, "select upper($1)", new Sku("nut")).code).isEqualTo("NUT");
    assertUnsendable("int2", new Id(70_000), "does not fit");
    assertUnreadable("1.5", Id.class, "does not fit");
  }

  @Test
  void wrapperKeepsWhatItHeldWhenItWasPassed() {
    List<String> values = new ArrayList<>(List.of("a"));
    Query query = db.sql("select $1::text[]::text", new Tags(values));
    values.add("b");
    assertThat(query.one(String.class).join()).isEqualTo("{a}");
  }

  @Test
  void wrapperIsStillAnObjectForJsonAndComposites() {
    run("create type boxed as (value int8)");
    roundTrip("jsonb", "'{\"value\": 7}'", Id.class, new Id(7));
    roundTrip("boxed", "row(7)", Id.class, new Id(7));
  }

  @Test
  void wrappersWorkAsMembersAndInCopy() {
    record Host(Id id, Email address, Box<Box<LocalDate>> since) {}
    record Outer(Customer row) {}
    run("create table host (id int8, address inet, since date)");
    Host host = new Host(new Id(1), new Email("10.0.0.1"), new Box<>(new Box<>(LocalDate.EPOCH)));
    db.copyIn("host", Host.class, List.of(host)).join();
    assertThat(twice(Host.class, "select * from host where id = any($1)", List.of(new Id(1))))
        .containsOnly(host);
    assertThat(one(Host.class, "select h from host h")).isEqualTo(host);
    assertThat(one(Outer.class, "select row(3, 'x') as row").row())
        .isEqualTo(new Customer(new Id(3), "x"));
  }

  @Test
  void recordThatWrapsItselfIsRefused() {
    record Node(Node next) {}
    assertUnreadable("1", Node.class, "no conversion");
  }

  @Test
  void prefixedColumnsFillNestedObjects() {
    record Shop(String city, Customer owner) {}
    record Sale(int id, Customer customer, Optional<Shop> soldAt) {}
    String sql =
        """
    select 'Leeds' as sold_at_city, 9 as sold_at_owner_id, 'Sam' as sold_at_owner_name,
      1 as id, 2 as customer_id, null as customer_name
    union all select null, null, null, 3, null, null""";
    for (int execution = 0; execution < 2; execution++) {
      assertThat(db.sql(sql).list(Sale.class).join())
          .containsExactly(
              new Sale(
                  1,
                  new Customer(new Id(2), null),
                  Optional.of(new Shop("Leeds", new Customer(new Id(9), "Sam")))),
              new Sale(3, null, Optional.empty()));
    }
    assertFails(() -> db.sql(sql.replace("customer_name", "name")).list(Sale.class).join())
        .hasMessageContaining("Customer.name needs a column customer_name");
  }
}
