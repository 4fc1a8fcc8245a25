package dev.penstock.internal.catalogue;

import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.number.MoneyCodec;
import dev.penstock.internal.codec.number.MoneyFormat;
import dev.penstock.internal.mapping.Parameters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A query that fails with SQLSTATE 22P02 if a composite type no longer has the attributes that the
 * driver knows, or money its format. The server counts neither as a change to a prepared
 * statement's columns.
 */
public record StaleTypeGuard(String sql, Parameters parameters, boolean coversMoney) {
  private static final String SQL =
      TypeLookup.qualified(
          """
          select (case when array(
              select pg_catalog.concat(attrelid, ' ', atttypid, ' ', attname)
              from pg_catalog.pg_attribute
              where attrelid = any($1::pg_catalog.oid[]) and attnum > 0 and not attisdropped
              order by attrelid, attnum) = $2 %s
            then '0' else 'a type has changed' end)::pg_catalog.int4\
          """);

  private static final String AND_MONEY =
      TypeLookup.qualified("and " + MoneyFormat.SAMPLE_SQL + " = $3");

  static StaleTypeGuard of(List<Codec<?>> codecs) {
    Map<Long, CompositeCodec> byRelation = new TreeMap<>();
    MoneyFormat money = null;
    for (Codec<?> codec : codecs) {
      if (codec instanceof CompositeCodec composite) {
        byRelation.put(Integer.toUnsignedLong(composite.relation), composite);
      } else if (codec instanceof MoneyCodec amounts) {
        money = amounts.format;
      }
    }
    List<String> attributes = new ArrayList<>();
    byRelation.forEach(
        (relation, composite) -> {
          for (int i = 0; i < composite.names.size(); i++) {
            String type = Integer.toUnsignedString(composite.parts().get(i).oid);
            attributes.add(relation + " " + type + " " + composite.names.get(i));
          }
        });
    Parameters expected = TypeLookup.arguments(byRelation.keySet(), attributes);
    return money == null
        ? new StaleTypeGuard(SQL.formatted(""), expected, false)
        : new StaleTypeGuard(SQL.formatted(AND_MONEY), expected.set(2, money.sample, null), true);
  }
}
