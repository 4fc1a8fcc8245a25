package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.Primitive;
import dev.penstock.internal.mapping.reflect.Handles;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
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
          return maker(MappedClass.of(type).constructor());
        }
      };

  private final MethodHandle maker;
  private final ColumnReader[] readers;

  /** The column of each component. */
  private final int[] indexes;

  private final int columnsUsed;
  private final boolean inOrder;

  RecordMapper(MappedClass mapped, Columns columns) {
    maker = MAKERS.get(mapped.type);
    indexes = mapped.indexesIn(columns.names(), "column", "the query returned");
    readers = new ColumnReader[indexes.length];
    for (int i = 0; i < readers.length; i++) {
      Type type = JavaTypes.resolve(mapped.members.get(i).type(), mapped.type);
      readers[i] = new ColumnReader(columns.get(indexes[i]), type, mapped.describe(i));
    }
    columnsUsed = Arrays.stream(indexes).max().orElse(-1) + 1;
    inOrder = Arrays.equals(indexes, IntStream.range(0, indexes.length).toArray());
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
    return Handles.call(maker, new Source(readers, data, offsets(data, at), rowNumber));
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
    int[] offsets = new int[indexes.length];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = starts[indexes[i]];
    }
    return offsets;
  }

  /** One row, by component. {@link #getter} finds its methods by their names. */
  static final class Source {
    private final ColumnReader[] readers;
    private final byte[] data;
    private final int[] offsets;
    private final long rowNumber;

    Source(ColumnReader[] readers, byte[] data, int[] offsets, long rowNumber) {
      this.readers = readers;
      this.data = data;
      this.offsets = offsets;
      this.rowNumber = rowNumber;
    }

    @Nullable Object objectValue(int i) {
      return readers[i].read(data, offsets[i], rowNumber);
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
      return readers[i].holds(primitive, data, offsets[i]);
    }

    private Object boxed(int i) {
      return Objects.requireNonNull(objectValue(i));
    }
  }
}
