package dev.penstock.internal.codec;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A query that fails with SQLSTATE 22P02 if a composite type no longer has the attributes that the
 * driver knows, or money its format. The server counts neither as a change to a prepared
 * statement's columns.
 */
public record Guard(String sql, Parameters parameters, boolean coversMoney) {
  private static final String SQL =
      Lookup.qualified(
          """
          select (case when array(
              select pg_catalog.concat(attrelid, ' ', atttypid, ' ', attname)
              from pg_catalog.pg_attribute
              where attrelid = any($1::pg_catalog.oid[]) and attnum > 0 and not attisdropped
              order by attrelid, attnum) = $2 %s
            then '0' else 'a type has changed' end)::pg_catalog.int4\
          """);

  private static final String AND_MONEY =
      Lookup.qualified("and " + MoneyFormat.SAMPLE_SQL + " = $3");

  static Guard of(List<Codec<?>> codecs) {
    Map<Long, CompositeCodec> byRelation = new TreeMap<>();
    MoneyFormat money = null;
    for (Codec<?> codec : codecs) {
      if (codec instanceof CompositeCodec composite) {
        byRelation.put(Integer.toUnsignedLong(composite.relation), composite);
      } else if (codec instanceof MoneyCodec amounts) {
        money = amounts.spelling;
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
    Parameters expected = Lookup.arguments(byRelation.keySet(), attributes);
    return money == null
        ? new Guard(SQL.formatted(""), expected, false)
        : new Guard(SQL.formatted(AND_MONEY), expected.set(2, money.sample, null), true);
  }
}
