package dev.penstock.internal.codec;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A query that fails with SQLSTATE 22P02 if a composite type no longer has the attributes that the
 * driver knows. The server does not count that as a change to a prepared statement's columns.
 */
public record Guard(String sql, Parameters parameters) {
  private static final String SQL =
      Lookup.qualified(
          """
          select (case when array(
              select pg_catalog.concat(attrelid, ' ', atttypid, ' ', attname)
              from pg_catalog.pg_attribute
              where attrelid = any($1::pg_catalog.oid[]) and attnum > 0 and not attisdropped
              order by attrelid, attnum) = $2
            then '0' else 'a composite type has changed' end)::pg_catalog.int4\
          """);

  static Guard of(List<CompositeCodec> composites) {
    Map<Long, CompositeCodec> byRelation = new TreeMap<>();
    composites.forEach(each -> byRelation.put(Integer.toUnsignedLong(each.relation), each));
    List<String> attributes = new ArrayList<>();
    byRelation.forEach(
        (relation, composite) -> {
          for (int i = 0; i < composite.names.size(); i++) {
            String type = Integer.toUnsignedString(composite.parts().get(i).oid);
            attributes.add(relation + " " + type + " " + composite.names.get(i));
          }
        });
    return new Guard(SQL, Lookup.arguments(byRelation.keySet(), attributes));
  }
}
