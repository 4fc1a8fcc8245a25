package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.Result.RowColumn;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SqlArray;
import jdk.incubator.sql2.SqlStruct;
import jdk.incubator.sql2.SqlStruct.Field;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The same types through ADBA, and its annotations for composites and arrays. */
class AdbaTest extends Fixture {
  @SqlStruct(
      sqlTypeName = "address",
      fields = {
        @Field(sqlFieldName = "nr", sqlTypeName = "int4", javaFieldName = "number"),
        @Field(sqlFieldName = "road", sqlTypeName = "text", javaFieldName = "street")
      })
  public record Address(int number, String street) {}

  @SqlStruct(
      sqlTypeName = "public.address",
      fields = {
        @Field(sqlFieldName = "road", sqlTypeName = "text", javaFieldName = "street"),
        @Field(sqlFieldName = "nr", sqlTypeName = "int4", javaFieldName = "number")
      })
  public static class AddressBean {
    public String street;
    private int held;

    public int getNumber() {
      return held;
    }

    public void setNumber(int number) {
      held = number;
    }
  }

  @SqlStruct(
      sqlTypeName = "no_such_type",
      fields = @Field(sqlFieldName = "n", sqlTypeName = "int4", javaFieldName = "n"))
  public record Homeless(int n) {}

  @SqlArray(elementSqlTypeName = "address")
  public static class Addresses extends ArrayList<Address> {}

  @SqlArray(elementSqlTypeName = "int8")
  public static class WithCapacity extends ArrayList<Long> {
    public WithCapacity(int capacity) {
      super(capacity);
    }
  }

  @SqlArray(elementSqlTypeName = "mood")
  public static class FromList extends ArrayList<String> {
    public FromList(List<String> moods) {
      super(moods);
    }
  }

  @SqlArray(elementSqlTypeName = "uuid")
  public static class FromFactory extends ArrayList<UUID> {
    private FromFactory(UUID[] keys) {
      super(List.of(keys));
    }

    public static FromFactory of(UUID... keys) {
      return new FromFactory(keys);
    }
  }

  private Session session;

  @BeforeEach
  void attach() {
    run("create type address as (road text, nr int4)");
    session = closeAfterTest(open(builder()).dataSource().getSession());
  }

  /** Reads the only row of a statement with one parameter. */
  private <T> T read(String sql, Object argument, Function<RowColumn, T> reader) {
    return session
        .<List<T>>rowOperation(sql)
        .set("1", argument)
        .collect(Collectors.mapping(reader, Collectors.toList()))
        .submit()
        .getCompletionStage()
        .toCompletableFuture()
        .join()
        .get(0);
  }

  @Test
  void wrappersAndUntypedPlaceholdersWorkHereToo() {
    record Id(long value) {}
    Id next = read("select 1 + $1::int8", new Id(6), row -> row.get(Id.class));
    String word = read("select * from unnest($1)", List.of("a"), row -> row.get(String.class));
    Boolean matches = read("select $1 is null or 3 = $1", "03", row -> row.get(Boolean.class));
    assertThat(List.of(next, word, matches)).isEqualTo(List.of(new Id(7), "a", true));
  }

  @Test
  void everyTypeAndItsArray() {
    Dice dice = new Dice(30);
    for (Kind kind : Kind.ALL.stream().filter(Kind::isDefault).toList()) {
      Kind.Sample sample = kind.samples().apply(dice);
      String sql =
          "select %s, array[%1$s], $1::%s[]::text = array[%1$s]::text"
              .formatted(kind.sql(sample), kind.type());
      for (int execution = 0; execution < 2; execution++) {
        Object[] read =
            read(
                sql,
                List.of(sample.value()),
                row -> new Object[] {row.get(), row.next().get(), row.sqlType(), row.next().get()});
        assertThat(read)
            .as(sql)
            .containsExactly(sample.value(), new Object[] {sample.value()}, AdbaType.ARRAY, true);
      }
    }
  }

  @Test
  void aCompositeIsAStructThatReadsAsText() {
    assertThat(
            this.<List<?>>read(
                "select $1::address",
                "(Main,7)",
                row -> List.of(row.sqlType(), row.get(Object.class))))
        .isEqualTo(List.of(AdbaType.STRUCT, "(Main,7)"));
  }

  @Test
  void anAnnotatedRecordNamesItsOwnType() {
    assertEchoes(new Address(7, "Main"), "address (Main,7)");
  }

  @Test
  void anAnnotatedClassUsesItsFieldsAndAccessors() {
    AddressBean bean = new AddressBean();
    bean.street = "Main";
    bean.setNumber(7);
    assertEchoes(bean, "address (Main,7)");
  }

  @Test
  void anAnnotatedListIsBuiltInAnyOfFourWays() {
    Addresses addresses = new Addresses();
    addresses.add(new Address(7, "Main"));
    WithCapacity numbers = new WithCapacity(1);
    numbers.add(1L);
    UUID key = new UUID(0, 1);
    assertEchoes(addresses, "address[] {\"(Main,7)\"}");
    assertEchoes(numbers, "bigint[] {1}");
    assertEchoes(new FromList(List.of("sad")), "mood[] {sad}");
    assertEchoes(FromFactory.of(key), "uuid[] {" + key + "}");
  }

  @Test
  void anAnnotationThatNamesNoTypeIsAnError() {
    assertFails(() -> read("select $1", new Homeless(1), RowColumn::get))
        .hasMessageContaining("no_such_type");
  }

  /** The SQL has no cast to the type, so only the annotation can name it. */
  private void assertEchoes(Object value, String typeAndText) {
    for (int execution = 0; execution < 2; execution++) {
      List<Object> row =
          read(
              "select v, pg_typeof(v) || ' ' || v::text from (select $1 v) given",
              value,
              column -> List.of(column.get(value.getClass()), column.next().get(String.class)));
      assertThat(row.get(0)).hasSameClassAs(value).usingRecursiveComparison().isEqualTo(value);
      assertThat(row.get(1)).isEqualTo(typeAndText);
    }
  }
}
