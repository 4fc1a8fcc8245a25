package dev.penstock.internal.codec;

import dev.penstock.type.Range;
import java.lang.reflect.Type;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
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
    if (raw == String.class || raw == CharSequence.class) {
      return type::format;
    } else if (codec instanceof JsonTextCodec) {
      return JsonText.reader(target, type.settings);
    } else if (codec instanceof ArrayCodec array) {
      return new ArrayReader(array.element, target);
    } else if (codec instanceof MultirangeCodec multirange) {
      return new ArrayReader(multirange.range, withRanges(target));
    } else if (codec instanceof RangeCodec range && raw == Range.class) {
      Converter bounds = of(range.subtype, JavaTypes.argument(target, Range.class, 0));
      return span -> ((Span) span).map(bounds).toRange();
    } else if (codec instanceof CompositeCodec composite && Struct.isStruct(raw)) {
      return composite.reader(target);
    } else if (codec instanceof ContainerCodec<?>) {
      throw Mismatch.unrelated();
    } else if (codec instanceof HstoreCodec && raw.isAssignableFrom(LinkedHashMap.class)) {
      return hstore(type.settings.builtIn.get(Oids.TEXT), target);
    } else if (codec instanceof AnonymousRecords.FieldCodec) {
      return AnonymousRecords.field(type, target);
    } else if (type.oid == Oids.RECORD && Struct.isStruct(raw)) {
      return AnonymousRecords.reader(type.settings, target);
    }
    return scalar(type, raw);
  }

  private static Converter scalar(PgType type, Class<?> target) {
    Codec<?> codec = type.codec;
    if (codec instanceof TextCodec && target.isEnum()) {
      Converter constants = EnumCodec.reader(target);
      return type.baseOid() == Oids.BPCHAR
          ? padded -> constants.convert(((String) padded).stripTrailing())
          : constants;
    } else if (codec instanceof BitsCodec && target == boolean[].class) {
      return bits -> toBooleans((String) bits);
    } else if (codec instanceof MacAddressCodec && target == byte[].class) {
      return address -> HexFormat.ofDelimiter(":").parseHex((String) address);
    } else if (codec instanceof BitsCodec && Number.class.isAssignableFrom(target)) {
      throw Mismatch.unrelated(); // their text only looks like a decimal number
    }
    return value -> Conversions.to(target, value);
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
    Target keys = new Target(text, JavaTypes.argument(target, Map.class, 0));
    Target values = new Target(text, JavaTypes.argument(target, Map.class, 1));
    return value -> {
      Map<?, ?> pairs = (Map<?, ?>) value;
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      pairs.forEach((key, each) -> converted.put(keys.read(key), values.read(each)));
      if (converted.size() != pairs.size()) {
        throw new Mismatch("two keys become the same");
      }
      return converted;
    };
  }
}
