package dev.penstock.internal.codec;

import dev.penstock.internal.wire.Bytes;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a record from the columns that its components name. One method handle for each class passes
 * the values straight to its constructor, so the JIT compiles it once for all queries.
 */
final class RecordMapper implements RowMapper<Object> {
  private static final ClassValue<MethodHandle> MAKERS =
      new ClassValue<>() {
        @Override
        protected MethodHandle computeValue(Class<?> type) {
          return maker(Struct.of(type).constructor());
        }
      };

  private final MethodHandle maker;
  private final Cell[] cells;

  /** The column of each component. */
  private final int[] places;

  private final int columnsUsed;
  private final boolean inOrder;

  RecordMapper(Struct struct, Columns columns) {
    maker = MAKERS.get(struct.type);
    places = struct.placesIn(columns.names(), "column", "the query returned");
    cells = new Cell[places.length];
    for (int i = 0; i < cells.length; i++) {
      Type type = JavaTypes.resolve(struct.members.get(i).type(), struct.type);
      cells[i] = new Cell(columns.get(places[i]), type, struct.describe(i));
    }
    columnsUsed = Arrays.stream(places).max().orElse(-1) + 1;
    inOrder = Arrays.equals(places, IntStream.range(0, places.length).toArray());
  }

  /** Turns a constructor into a function of a Source, which it asks for each argument in turn. */
  private static MethodHandle maker(MethodHandle constructor) {
    MethodType type = constructor.type();
    MethodHandle maker =
        MethodHandles.dropArguments(constructor, type.parameterCount(), Source.class);
    for (int i = type.parameterCount() - 1; i >= 0; i--) {
      MethodHandle argument = MethodHandles.insertArguments(getter(type.parameterType(i)), 1, i);
      maker = MethodHandles.foldArguments(maker, i, argument);
    }
    return Handles.unary(maker);
  }

  private static MethodHandle getter(Class<?> type) {
    boolean unboxed = List.of(int.class, long.class, double.class, boolean.class).contains(type);
    Class<?> returned = unboxed ? type : Object.class;
    String name = returned.getSimpleName().toLowerCase(Locale.ROOT) + "Value";
    try {
      return MethodHandles.lookup()
          .findVirtual(Source.class, name, MethodType.methodType(returned, int.class))
          .asType(MethodType.methodType(type, Source.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  @Override
  public @Nullable Object map(byte[] data, int at, long rowNumber) {
    return Handles.call(maker, new Source(cells, data, offsets(data, at), rowNumber));
  }

  /** Where the value for each component starts. */
  private int[] offsets(byte[] data, int at) {
    int[] starts = new int[columnsUsed];
    for (int i = 0; i < starts.length; i++) {
      starts[i] = at;
      at = Columns.nextValue(data, at);
    }
    if (inOrder) {
      return starts;
    }
    int[] offsets = new int[places.length];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = starts[places[i]];
    }
    return offsets;
  }

  /** One row, by component. {@link #getter} finds its methods by their names. */
  static final class Source {
    private final Cell[] cells;
    private final byte[] data;
    private final int[] offsets;
    private final long rowNumber;

    Source(Cell[] cells, byte[] data, int[] offsets, long rowNumber) {
      this.cells = cells;
      this.data = data;
      this.offsets = offsets;
      this.rowNumber = rowNumber;
    }

    @Nullable Object objectValue(int i) {
      return cells[i].read(data, offsets[i], rowNumber);
    }

    int intValue(int i) {
      return holds(i, Primitive.INT) ? Bytes.int32(data, offsets[i] + 4) : (Integer) boxed(i);
    }

    long longValue(int i) {
      if (holds(i, Primitive.INT)) {
        return intValue(i);
      }
      return holds(i, Primitive.LONG) ? Bytes.int64(data, offsets[i] + 4) : (Long) boxed(i);
    }

    double doubleValue(int i) {
      return holds(i, Primitive.DOUBLE)
          ? Double.longBitsToDouble(Bytes.int64(data, offsets[i] + 4))
          : (Double) boxed(i);
    }

    boolean booleanValue(int i) {
      return holds(i, Primitive.BOOLEAN) ? data[offsets[i] + 4] != 0 : (Boolean) boxed(i);
    }

    private boolean holds(int i, Primitive primitive) {
      return cells[i].holds(primitive, data, offsets[i]);
    }

    private Object boxed(int i) {
      return Objects.requireNonNull(objectValue(i));
    }
  }
}
