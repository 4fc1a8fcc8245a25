package dev.penstock.changes.internal;

import dev.penstock.api.Row;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.mapping.ResultColumn;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Gives a table's columns the types that a query for them would have. */
final class ColumnTypes implements Function<List<Attribute>, Columns> {
  /**
   * A query reports the type under a domain. The log may be older than the catalogue, so a type
   * that has since been dropped is looked for by its base's name, and is otherwise read as text.
   */
  private static final String BASE_TYPE =
      """
      with recursive chain(oid, modifier) as (
        select coalesce(
          (select oid from pg_type where oid = $1::text::oid),
          (select min(t.oid) from pg_type t join pg_namespace n on n.oid = t.typnamespace
            where n.nspname || '.' || t.typname = $2),
          'text'::regtype::oid), $3::text::int
        union all
        select typbasetype, greatest(modifier, typtypmod)
        from chain join pg_type using (oid) where typtype = 'd')
      select oid::int8, modifier from chain join pg_type using (oid) where typtype <> 'd'""";

  private final Session session;

  ColumnTypes(Session session) {
    this.session = session;
  }

  @Override
  public Columns apply(List<Attribute> attributes) {
    Parameters nulls = new Parameters();
    int[] modifiers = new int[attributes.size()];
    for (int i = 0; i < modifiers.length; i++) {
      Attribute attribute = attributes.get(i);
      int type = attribute.type();
      modifiers[i] = attribute.modifier();
      if (attribute.baseType() != null) {
        String oid = Integer.toUnsignedString(type);
        Row base =
            session
                .query(BASE_TYPE, oid, attribute.baseType(), String.valueOf(modifiers[i]))
                .get(0);
        type = Objects.requireNonNull(base.get(0, Long.class)).intValue();
        modifiers[i] = Objects.requireNonNull(base.get(1, Integer.class));
      }
      nulls.setNull(i, type);
    }
    String sql =
        IntStream.rangeClosed(1, modifiers.length)
            .mapToObj(number -> "$" + number)
            .collect(Collectors.joining(", ", "select ", " where false"));
    Columns described = session.describe(sql, nulls);
    ResultColumn[] columns = new ResultColumn[modifiers.length];
    Arrays.setAll(columns, i -> described.get(i).asText(attributes.get(i).name(), modifiers[i]));
    return new Columns(columns);
  }
}
