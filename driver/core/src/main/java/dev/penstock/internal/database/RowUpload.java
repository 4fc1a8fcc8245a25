package dev.penstock.internal.database;

import dev.penstock.api.CopyTarget;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.CopyEncoder;
import dev.penstock.internal.sql.Identifiers;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Records or arrays, encoded for their table's columns. */
final class RowUpload implements Upload {
  private final CopyTarget target;
  private final Class<?> rowType;
  private final Function<CopyInSink, Iterator<?>> source;
  private @Nullable CopyEncoder encoder;
  private String sql;
  private long row = 1;

  RowUpload(CopyTarget target, Class<?> rowType, Function<CopyInSink, Iterator<?>> source) {
    if (!rowType.isRecord() && rowType != Object[].class) {
      throw new IllegalArgumentException(
          "copyIn takes a record class or Object[].class, not " + rowType.getName() + ".");
    }
    this.target = target;
    this.rowType = rowType;
    this.source = source;
    sql = "copy " + target.table() + " from stdin";
  }

  @Override
  public String sql() {
    return sql;
  }

  @Override
  public String shapeSql() {
    return "select * from " + Identifiers.quoteParts(target.table());
  }

  @Override
  public void onShape(Columns table) {
    encoder = CopyEncoder.of(rowType, table, target.columns(), target.isCsv());
    sql =
        "copy %s (%s) from stdin (format %s)"
            .formatted(
                Identifiers.quoteParts(target.table()),
                encoder.columns().stream()
                    .map(Identifiers::quote)
                    .collect(Collectors.joining(", ")),
                encoder.isBinary() ? "binary" : "csv");
  }

  @Override
  public void writeTo(CopyInSink sink) {
    CopyEncoder rows = Objects.requireNonNull(encoder);
    rows.begin(sink.buffer);
    for (Iterator<?> each = source.apply(sink); each.hasNext(); row++) {
      Object next = each.next();
      try {
        if (next == null) {
          throw new ClassCastException("Row " + row + " is null.");
        }
        rows.write(next, row, sink.buffer);
      } catch (ClassCastException unfit) {
        sink.fail(unfit);
      }
      sink.passOn();
    }
    rows.end(sink.buffer);
  }

  @Override
  public String position() {
    return "row " + row;
  }
}
