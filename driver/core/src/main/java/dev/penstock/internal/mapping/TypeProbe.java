package dev.penstock.internal.mapping;

import dev.penstock.internal.sql.Sql;
import java.util.BitSet;

/**
 * A statement to describe before the real one. In {@code $1 is null or age = $1}, the server stops
 * at the first {@code $1}. The probe {@code 0 is null or age = $1} lets it find the type to
 * declare.
 *
 * @param indexes the parameters whose types it is to find
 */
public record TypeProbe(Sql statement, BitSet indexes) {
  public String sql() {
    return statement.placeholderUses().withoutTypelessUses(indexes);
  }

  /** Fills in the types to declare from those that the server described for the probe. */
  public void declare(int[] declared, int[] described) {
    indexes.stream()
        .filter(index -> index < described.length)
        .forEach(index -> declared[index] = described[index]);
  }
}
