package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.ArrayValue;
import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.ContainerCodec;
import dev.penstock.internal.codec.MultirangeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.RangeCodec;
import dev.penstock.internal.codec.RangeValue;
import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.other.MacAddressCodec;
import dev.penstock.internal.codec.string.BitsCodec;
import dev.penstock.internal.codec.string.EnumCodec;
import dev.penstock.internal.codec.string.HstoreCodec;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.codec.vector.VectorCodec;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.internal.mapping.reflect.Wrapper;
import dev.penstock.type.Range;
import dev.penstock.type.SparseVector;
import java.lang.reflect.Type;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses how the values of a type become a Java type. The choice is made once, for them all. */
final class Converters {
  private Converters() {}

  static Converter of(PgType type, Type target) {
    Class<?> raw = JavaTypes.boxed(JavaTypes.raw(target));
    if (raw == Object.class) {
      return type.codec instanceof ArrayCodec array
          ? new ArrayReader(array.element, Object.class)
          : builtIn(type, type.getJavaType(), type.getJavaType());
    }
    Converter custom = UserCodecs.reader(type, raw);
    return custom != null ? custom : builtIn(type, target, raw);
  }

  private static Converter builtIn(PgType type, Type target, Class<?> raw) {
    Codec<?> codec = type.codec;
    Wrapper wrapper = Wrappers.find(type, raw);
    if (raw == String.class || raw == CharSequence.class) {
      return type::format;
    } else if (wrapper != null && !(codec instanceof AnonymousRecords.FieldCodec)) {
      return Wrappers.reader(wrapper, type, target);
    } else if (codec instanceof JsonTextCodec) {
      return JsonMapping.reader(target, type.settings);
    } else if (codec instanceof ArrayCodec array) {
      return new ArrayReader(array.element, target);
    } else if (codec instanceof MultirangeCodec multirange) {
      return new ArrayReader(multirange.range, withRanges(target));
    } else if (codec instanceof RangeCodec range && raw == Range.class) {
      Converter bounds = of(range.subtype, JavaTypes.argument(target, Range.class, 0));
      return value -> ((RangeValue) value).map(bounds::convert).toRange();
    } else if (codec instanceof CompositeCodec composite && MappedClass.isReadable(raw)) {
      return Composites.reader(composite, target);
    } else if (codec instanceof ContainerCodec<?>) {
      throw ConversionException.unrelated();
    } else if (codec instanceof VectorCodec<?>) {
      return vector(type, target, raw);
    } else if (codec instanceof HstoreCodec && raw.isAssignableFrom(LinkedHashMap.class)) {
      return hstore(type.settings.builtIn.get(Oids.TEXT), target);
    } else if (codec instanceof AnonymousRecords.FieldCodec) {
      return AnonymousRecords.field(type, target);
    } else if (type.oid == Oids.RECORD && MappedClass.isSendable(raw)) {
      return AnonymousRecords.reader(type.settings, target);
    }
    return scalar(type, raw);
  }

  private static Converter scalar(PgType type, Class<?> target) {
    Codec<?> codec = type.codec;
    if (codec instanceof TextCodec && target.isEnum()) {
      Converter constants = enumConstants(target);
      return type.baseOid() == Oids.BPCHAR
          ? padded -> constants.convert(((String) padded).stripTrailing())
          : constants;
    } else if (codec instanceof BitsCodec && target == boolean[].class) {
      return bits -> toBooleans((String) bits);
    } else if (codec instanceof MacAddressCodec && target == byte[].class) {
      return address -> HexFormat.ofDelimiter(":").parseHex((String) address);
    } else if (codec instanceof BitsCodec && Number.class.isAssignableFrom(target)) {
      throw ConversionException.unrelated(); // their text only looks like a decimal number
    }
    return value -> Conversions.to(target, value);
  }

  private static Converter vector(PgType type, Type target, Class<?> raw) {
    if (raw == float[].class) {
      return VectorCodec::toArray;
    } else if (raw == SparseVector.class) {
      return value -> value instanceof float[] dense ? SparseVector.of(dense) : value;
    } else if (!ArrayReader.isSequence(raw)) {
      throw ConversionException.unrelated().withAdvice("Read it as float[]");
    }
    Converter array = new ArrayReader(type.settings.builtIn.get(Oids.FLOAT4), target);
    return value -> {
      float[] elements = VectorCodec.toArray(value);
      return array.convert(
          new ArrayValue(new int[] {elements.length}, ArrayValue.defaultBounds(1), elements));
    };
  }

  /** A multirange that is read as a List of nothing in particular holds Ranges. */
  private static Type withRanges(Type target) {
    Class<?> raw = JavaTypes.raw(target);
    return raw.getTypeParameters().length == 1 && JavaTypes.argument(target, raw, 0) == Object.class
        ? JavaTypes.parameterized(raw, Range.class)
        : target;
  }

  private static boolean[] toBooleans(String bits) {
    boolean[] values = new boolean[bits.length()];
    for (int i = 0; i < values.length; i++) {
      values[i] = bits.charAt(i) == '1';
    }
    return values;
  }

  private static Converter hstore(PgType text, Type target) {
    ValueMapper keys = new ValueMapper(text, JavaTypes.argument(target, Map.class, 0));
    ValueMapper values = new ValueMapper(text, JavaTypes.argument(target, Map.class, 1));
    return value -> {
      Map<?, ?> pairs = (Map<?, ?>) value;
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      pairs.forEach((key, each) -> converted.put(keys.read(key), values.read(each)));
      if (converted.size() != pairs.size()) {
        throw new ConversionException(
            "two of its keys convert to the same value", "Use a Map with String keys");
      }
      return converted;
    };
  }

  /** Reads a label, or any other text, as a constant of a Java enum. */
  private static Converter enumConstants(Class<?> javaEnum) {
    Object[] constants = javaEnum.getEnumConstants();
    List<String> names = Stream.of(constants).map(each -> ((Enum<?>) each).name()).toList();
    Map<Object, Object> matched = new ConcurrentHashMap<>();
    Function<Object, Object> find =
        label -> {
          int index = EnumCodec.match(names, (String) label);
          if (index < 0) {
            throw new ConversionException(
                "the value matches none of the constants "
                    + names
                    + ", or several that differ only in case",
                "Add a constant of that name, or read it as String");
          }
          return constants[index];
        };
    return label -> matched.computeIfAbsent(label, find);
  }
}
