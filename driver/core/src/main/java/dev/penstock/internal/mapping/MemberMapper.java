package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.Primitive;
import dev.penstock.internal.mapping.reflect.Handles;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.internal.mapping.reflect.ObjectFactory;
import dev.penstock.internal.wire.Bytes;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a record or another {@link MappedClass} from the columns that its members name. One method
 * handle for each class passes the values straight to its constructor, so the JIT compiles it once
 * for all queries.
 */
final class MemberMapper implements RowMapper<Object> {
  /** A factory, and its constructor as a function of a Source. */
  private record Maker(ObjectFactory factory, MethodHandle constructor) {}

  private static final ClassValue<Maker> MAKERS =
      new ClassValue<>() {
        @Override
        protected Maker computeValue(Class<?> type) {
          ObjectFactory factory = MappedClass.of(type).factory();
          return new Maker(factory, maker(factory.constructor()));
        }
      };

  private final MethodHandle constructor;

  /** Null if the constructor takes every member. */
  private final @Nullable ObjectFactory withSetters;

  private final MemberReader[] readers;

  /** The column of each member. A nested object reads from the row's start, so it has 0. */
  private final int[] indexes;

  /** The columns that it reads, with those of nested objects. */
  private final BitSet used = new BitSet();

  private final int columnsUsed;
  private final boolean inOrder;

  /** The prefix is what each column's name starts with, such as "customer_" for a nested object. */
  MemberMapper(Type target, Columns columns, String prefix) {
    MappedClass mapped = MappedClass.of(JavaTypes.raw(target));
    Maker maker = MAKERS.get(mapped.type);
    constructor = maker.constructor();
    withSetters = maker.factory().setters().isEmpty() ? null : maker.factory();
    List<String> names = withoutPrefix(columns, prefix);
    indexes = new int[mapped.members.size()];
    readers = new MemberReader[indexes.length];
    for (int i = 0; i < readers.length; i++) {
      Type type = JavaTypes.resolve(mapped.members.get(i).type(), target);
      String name = prefix + mapped.members.get(i).sqlName();
      int[] found = mapped.matches(i, names);
      if (found.length == 1) {
        indexes[i] = found[0];
        used.set(found[0]);
        readers[i] = new ColumnReader(columns.get(found[0]), type, mapped.describe(i));
      } else if (found.length == 0 && isNested(type, columns, name + "_")) {
        readers[i] = nested(type, columns, name + "_");
      } else {
        throw mapped.noSingleMatch(
            i, found.length, "column " + name, "the query returned", columns.names());
      }
    }
    columnsUsed = Arrays.stream(indexes).max().orElse(-1) + 1;
    inOrder = Arrays.equals(indexes, IntStream.range(0, indexes.length).toArray());
  }

  /** Each column's name after the prefix, or "" if it does not start with it. */
  private static List<String> withoutPrefix(Columns columns, String prefix) {
    return columns.names().stream()
        .map(
            name ->
                name.regionMatches(true, 0, prefix, 0, prefix.length())
                    ? name.substring(prefix.length())
                    : "")
        .toList();
  }

  private static boolean isNested(Type type, Columns columns, String prefix) {
    return MappedClass.isReadable(JavaTypes.raw(JavaTypes.withoutOptional(type)))
        && withoutPrefix(columns, prefix).stream().anyMatch(name -> !name.isEmpty());
  }

  /** An outer join without a match gives NULL in every column, and then there is no object. */
  private MemberReader nested(Type type, Columns columns, String prefix) {
    MemberMapper inner = new MemberMapper(JavaTypes.withoutOptional(type), columns, prefix);
    used.or(inner.used);
    boolean isOptional = JavaTypes.raw(type) == Optional.class;
    return (data, at, rowNumber) -> {
      Object value = inner.isAllNull(data, at) ? null : inner.map(data, at, rowNumber);
      return isOptional ? Optional.ofNullable(value) : value;
    };
  }

  private boolean isAllNull(byte[] data, int at) {
    for (int i = 0; i < used.length(); i++) {
      if (used.get(i) && Bytes.int32(data, at) >= 0) {
        return false;
      }
      at = Columns.nextValue(data, at);
    }
    return true;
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
    Source source = new Source(readers, data, offsets(data, at), rowNumber);
    Object made = Handles.make(constructor, source);
    if (withSetters != null) {
      withSetters.setRest(made, source::objectValue);
    }
    return made;
  }

  /** Where the value for each member starts. */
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

  /** One row, by member. {@link #getter} finds its methods by their names. */
  static final class Source {
    private final MemberReader[] readers;
    private final byte[] data;
    private final int[] offsets;
    private final long rowNumber;

    Source(MemberReader[] readers, byte[] data, int[] offsets, long rowNumber) {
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
