package dev.penstock.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Query;
import dev.penstock.internal.catalogue.Catalogue;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.testkit.PostgresServer;
import java.util.List;
import jdk.incubator.sql2.SqlStruct;
import org.junit.jupiter.api.Test;

class CatalogueTest extends Fixture {
  record Pair(int a, String b) {}

  @SqlStruct(
      sqlTypeName = "order",
      fields = {})
  record Keyword(int a) {}

  @SqlStruct(
      sqlTypeName = "no such ( type",
      fields = {})
  record Nameless(int a) {}

  @Test
  void builtInOidsAreTheServers() {
    record Entry(int oid, String typname, int typarray, String typdelim, boolean binary) {}
    BuiltInTypes types = TypeSettings.DEFAULT.builtIn;
    List<Entry> entries =
        db.sql(
                """
                select oid, typname, typarray, typdelim, typsend <> 0 as binary from pg_type
                where typnamespace = 'pg_catalog'::regnamespace and typname = any($1)\
                """,
                types.names())
            .list(Entry.class)
            .join();
    assertThat(entries)
        .hasSameSizeAs(types.names())
        .allSatisfy(
            entry -> {
              PgType type = types.get(entry.oid());
              assertThat(type.getName()).isEqualTo(entry.typname());
              assertThat(entry.binary() || !type.codec.hasBinary()).isTrue();
              if (entry.typarray() != 0) {
                ArrayCodec array = (ArrayCodec) types.get(entry.typarray()).codec;
                assertThat(array.element).isSameAs(type);
                assertThat(array.delimiter).isEqualTo(entry.typdelim().charAt(0));
              }
            });
  }

  @Test
  void builtInTypesNeedNoLookup() {
    assertThat(
            new Catalogue(TypeSettings.DEFAULT)
                .lookUp(Columns.NONE, new int[] {0, 23, 1009, 3802, 6157}, List.of("integer[]")))
        .isNull();
  }

  @Test
  void lookupAndGuardIgnoreWhatShadowsTheCatalogue() {
    run(
        """
        create type pair as (a int, b text);
        create table pg_type (); create table pg_attribute ();
        create function never(oid, oid) returns bool language sql as 'select false';
        create operator = (function = never, leftarg = oid, rightarg = oid);
        create function unnest(oid[]) returns setof oid language sql as 'select 0::oid'\
        """);
    try (Database shadowed =
        Penstock.builder()
            .url(PostgresServer.shared().url())
            .maxConnections(1)
            .setting("search_path", "codec, pg_catalog")
            .build()) {
      for (int execution = 0; execution < 3; execution++) {
        assertThat(shadowed.sql("select (1, 'x')::pair").one(Pair.class).join())
            .isEqualTo(new Pair(1, "x"));
      }
    }
  }

  @Test
  void declaredNameMayBeAKeywordOrNoNameAtAll() {
    run("create type \"order\" as (a int)");
    assertThat(one(int.class, "select ($1).a", new Keyword(7))).isEqualTo(7);
    assertThat(one(int.class, "select ($1::\"order\").a", new Nameless(7))).isEqualTo(7);
  }

  @Test
  void attributesThatTradeNamesAreNoticed() {
    record Sides(int a, int b) {}
    run("create type inside as (a int, b int); create type outside as (sides inside[])");
    record Outside(List<Sides> sides) {}
    Query read = db.sql("select row(array[(1, 2)::inside])::outside");
    Query write = db.sql("select ($1::outside).sides[1].a", new Outside(List.of(new Sides(1, 2))));
    for (int execution = 0; execution < 2; execution++) {
      assertThat(read.one(Outside.class).join().sides()).containsExactly(new Sides(1, 2));
      assertThat(write.one(int.class).join()).isOne();
    }
    run(
        """
        alter type inside rename attribute a to c;
        alter type inside rename attribute b to a;
        alter type inside rename attribute c to b\
        """);
    assertThat(read.one(Outside.class).join().sides()).containsExactly(new Sides(2, 1));
    assertThat(write.one(int.class).join()).isOne();
  }

  @Test
  void systemRowTypesAreLookedUpToo() {
    record Namespace(String nspname, List<String> nspacl) {}
    for (int execution = 0; execution < 2; execution++) {
      assertThat(one(Namespace.class, "select n from pg_namespace n where nspname = 'codec'"))
          .isEqualTo(new Namespace("codec", null));
    }
  }
}
