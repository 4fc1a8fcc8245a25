package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.ArrayValue;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.mapping.reflect.CollectionFactories;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.type.BoundedArray;
import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads arrays as Java arrays or collections. How much of the Java type is dimensions, and how much
 * the element, depends on each value: a {@code byte[][]} has one dimension if it holds bytea.
 */
final class ArrayReader implements Converter {
  /** Builds one row of a dimension, from the element at an index on. */
  private interface RowBuilder {
    Object build(ArrayValue value, int first);
  }

  private final PgType element;
  private final Type target;
  private final boolean bounded;

  /** By the number of dimensions. Threads may race to fill it in, with equal results. */
  private final @Nullable RowBuilder[] builders = new RowBuilder[ArrayValue.MAX_DIMENSIONS + 1];

  ArrayReader(PgType element, Type target) {
    this.element = element;
    this.bounded = JavaTypes.raw(target) == BoundedArray.class;
    this.target = bounded ? JavaTypes.argument(target, BoundedArray.class, 0) : target;
    Class<?> raw = JavaTypes.raw(this.target);
    if (!isSequence(raw) && raw != Object.class) {
      throw ConversionException.unrelated();
    } else if (bounded
        && raw != Object.class
        && !raw.isArray()
        && !List.class.isAssignableFrom(raw)) {
      throw new ConversionException(
          "a BoundedArray can only hold an array or a List",
          "Declare one such as BoundedArray<List<Integer>>");
    }
  }

  static boolean isSequence(Class<?> type) {
    return type.isArray() || type == Iterable.class || Collection.class.isAssignableFrom(type);
  }

  @Override
  public Object convert(Object value) {
    ArrayValue array = (ArrayValue) value;
    int dimensions = Math.max(1, array.lengths.length);
    RowBuilder builder = builders[dimensions];
    if (builder == null) {
      builder = builder(target, 0, dimensions);
      builders[dimensions] = builder;
    }
    Object elements = builder.build(array, 0);
    return bounded || (target == Object.class && array.hasOwnBounds())
        ? new BoundedArray<>(elements, Arrays.stream(array.lowerBounds).boxed().toList())
        : elements;
  }

  private RowBuilder builder(Type type, int dimension, int dimensions) {
    Class<?> raw = JavaTypes.raw(type);
    if (raw == Object.class) {
      raw = element.getJavaType();
      for (int i = dimension; i < dimensions; i++) {
        raw = raw.arrayType();
      }
      return builder(raw, dimension, dimensions);
    } else if (!isSequence(raw)) {
      throw new ConversionException(
          "the array has %s dimensions".formatted(dimensions),
          "Read it as that many nested arrays or Lists");
    }
    Type item = JavaTypes.item(type);
    Class<?> itemClass = raw.isArray() ? raw.componentType() : Object.class;
    if (item == Object.class && !raw.isArray() && dimension + 1 < dimensions) {
      item = List.class;
    }
    RowBuilder row =
        dimension + 1 < dimensions
            ? rows(itemClass, builder(item, dimension + 1, dimensions), dimension)
            : elements(itemClass, item, dimension);
    if (raw.isArray()) {
      return row;
    }
    Function<Object[], Object> collect = CollectionFactories.of(raw);
    return (value, first) -> collect.apply((Object[]) row.build(value, first));
  }

  private static RowBuilder rows(Class<?> rowClass, RowBuilder inner, int dimension) {
    return (value, first) -> {
      Object[] rows = (Object[]) Array.newInstance(rowClass, value.lengths[dimension]);
      int stride = value.stride(dimension);
      for (int i = 0; i < rows.length; i++) {
        rows[i] = inner.build(value, first + i * stride);
      }
      return rows;
    };
  }

  private RowBuilder elements(Class<?> itemClass, Type item, int dimension) {
    ValueMapper each = new ValueMapper(element, item);
    Class<?> arrayClass = itemClass.arrayType();
    boolean copies = itemClass.isPrimitive();
    return (value, first) -> {
      boolean needsNoConversion = copies && value.elements.getClass() == arrayClass;
      if (needsNoConversion && value.lengths.length == 1) {
        return value.elements;
      }
      int length = value.lengths.length == 0 ? 0 : value.lengths[dimension];
      Object row = Array.newInstance(itemClass, length);
      if (needsNoConversion) {
        System.arraycopy(value.elements, first, row, 0, length);
        return row;
      }
      for (int i = 0; i < length; i++) {
        Object converted = read(each, value, first + i);
        if (row instanceof Object[] objects) {
          objects[i] = converted;
        } else {
          Array.set(row, i, converted);
        }
      }
      return row;
    };
  }

  private static @Nullable Object read(ValueMapper target, ArrayValue array, int index) {
    try {
      return target.read(ArrayValue.get(array.elements, index));
    } catch (ConversionException e) {
      int dimensions = array.lengths.length;
      throw e.inside(
          isSequence(JavaTypes.raw(target.javaType))
              ? "an element, below its "
                  + dimensions
                  + (dimensions == 1 ? " dimension" : " dimensions")
              : "an element");
    }
  }
}
