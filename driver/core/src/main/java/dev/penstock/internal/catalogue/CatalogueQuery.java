package dev.penstock.internal.catalogue;

import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.wire.MessageReader;

/** A query whose answer goes into a {@link Catalogue}. Its results must come in text. */
public interface CatalogueQuery {
  String sql();

  Parameters parameters();

  /** Reads a DataRow, from its count of columns on. */
  void onRow(MessageReader dataRow);

  /** Puts what was found in the catalogue. */
  void finish();
}
