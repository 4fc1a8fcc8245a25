package dev.penstock.sampler;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A column of the arguments, as the SQL type that a statement takes it for. Numbers and the like
 * are sent as an application would send them, and the server reads other types from text.
 */
record Parameter(int column, String type) {
  private static final Map<String, Function<String, Object>> READERS =
      Map.of(
          "smallint", Short::valueOf,
          "integer", Integer::valueOf,
          "bigint", Long::valueOf,
          "real", Float::valueOf,
          "double precision", Double::valueOf,
          "numeric", BigDecimal::new,
          "uuid", UUID::fromString,
          "boolean", Parameter::readBoolean);

  /** With its type stated, both drivers can keep the statement prepared, even for a NULL. */
  String typed(String marker) {
    boolean isDirect = READERS.containsKey(type) || type.equals("text");
    return "cast(%s as %s)".formatted(isDirect ? marker : "cast(" + marker + " as text)", type);
  }

  /** Throws an IllegalArgumentException if the cell is not of the type. */
  @Nullable Object valueIn(ArgumentFile.Line line) {
    String cell = line.cells().get(column);
    Function<String, Object> reader = READERS.get(type);
    return cell == null || reader == null ? cell : reader.apply(cell.strip());
  }

  private static Boolean readBoolean(String cell) {
    return switch (cell.toLowerCase(Locale.ROOT)) {
      case "t", "true", "1", "yes", "on" -> true;
      case "f", "false", "0", "no", "off" -> false;
      default -> throw new IllegalArgumentException();
    };
  }
}
