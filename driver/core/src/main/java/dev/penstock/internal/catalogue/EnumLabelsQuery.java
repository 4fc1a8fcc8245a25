package dev.penstock.internal.catalogue;

import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.wire.MessageReader;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Asks for the labels that enums have now. A query of pg_enum sees those of its transaction's
 * snapshot, but the server accepts the latest, and enum_range lists them.
 */
record EnumLabelsQuery(TypeLookup lookup, List<TypeRow> enums) implements CatalogueQuery {
  @Override
  public String sql() {
    return IntStream.rangeClosed(1, enums.size())
        .mapToObj(number -> "pg_catalog.enum_range($" + number + ")")
        .collect(Collectors.joining(", ", "select ", ""));
  }

  @Override
  public Parameters parameters() {
    Parameters nulls = new Parameters();
    for (int i = 0; i < enums.size(); i++) {
      nulls.setNull(i, enums.get(i).id().oid());
    }
    return nulls;
  }

  @Override
  public void onRow(MessageReader dataRow) {
    dataRow.uint16();
    enums.forEach(row -> lookup.put(row.withLabels(dataRow)));
  }

  @Override
  public void finish() {
    lookup.finish();
  }
}
