package dev.penstock.internal.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.CanonicalText;
import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.DefaultTypes;
import dev.penstock.internal.codec.MultirangeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.RangeCodec;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.codec.string.HstoreCodec;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.internal.mapping.reflect.Wrapper;
import dev.penstock.type.BoundedArray;
import dev.penstock.type.Range;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Reads {@code row(1, 'a')} into a record, by position. Its text does not say what types the fields
 * have, so each is read as the type that goes with its component, if it is spelled like one.
 */
final class AnonymousRecords {
  private static final Pattern INTERVAL =
      Pattern.compile(
          "0|-?infinity|@ .+|P[-\\d.YMDTHS]+|(?=.)([-+]?\\d+( (year|mon|day)s?|-\\d+|(?= [-+]?\\d+:)) ?){0,3}"
              + "([-+]?\\d+:\\d\\d:[\\d.]+)?");

  /** How a multirange starts. So does the array of the two strings "(a" and "b)". */
  private static final Pattern MULTIRANGE = Pattern.compile("\\{[\\[(](\"|[^)\\]]*,)");

  private static final String NAME_THE_TYPE = "Cast the row to a named composite type";

  /** Marks text of an unknown type. */
  static final class FieldCodec extends TextCodec {}

  private AnonymousRecords() {}

  static Converter reader(TypeSettings settings, Type target) {
    PgType field = typeWith(new FieldCodec(), settings);
    MappedClass mapped = MappedClass.of(JavaTypes.raw(target));
    Converter members = Composites.byPosition(target, i -> field);
    return text -> {
      byte[] bytes = ((String) text).getBytes(UTF_8);
      Object[] fields =
          CompositeCodec.readFields(new ValueReader(bytes, 0, bytes.length), i -> field).toArray();
      if (fields.length != mapped.members.size()) {
        throw new ConversionException(
            "the row has %s fields, but %s has %s components"
                .formatted(fields.length, JavaTypes.name(target), mapped.members.size()));
      }
      return members.convert(fields);
    };
  }

  static Converter field(PgType field, Type target) {
    Class<?> raw = JavaTypes.boxed(JavaTypes.raw(target));
    if (raw.isEnum() || raw == Boolean.class || Number.class.isAssignableFrom(raw)) {
      return Converters.of(field.settings.builtIn.get(Oids.TEXT), target);
    }
    Wrapper wrapper = Wrapper.of(raw);
    // The text of a String may look like a row's, so only other scalars are told from one.
    boolean wrapsScalar =
        wrapper != null
            && DefaultTypes.ofClass(JavaTypes.raw(wrapper.valueType(target))) != Oids.INFERRED;
    // Chosen with each value, which also lets a record have a component of its own class.
    return value -> {
      String text = (String) value;
      if (wrapper != null && wrapsScalar && !text.startsWith("(") && !text.startsWith("{")) {
        return Wrappers.reader(wrapper, field, target).convert(text);
      }
      PgType type = guess(field, target, text);
      if (CanonicalText.rulesOut(type, text)
          || (type.oid == Oids.INTERVAL && !INTERVAL.matcher(text).matches())) {
        throw new ConversionException(
            "an anonymous row does not tell its fields' types, and this field does not look like %s in ISO form"
                .formatted(type),
            NAME_THE_TYPE);
      }
      return Converters.of(type, target).convert(type.decode(text));
    };
  }

  private static PgType guess(PgType field, Type generic, String text) {
    Class<?> target = JavaTypes.boxed(JavaTypes.raw(generic));
    TypeSettings settings = field.settings;
    boolean isArray = ArrayReader.isSequence(target) || target == BoundedArray.class;
    if (DefaultTypes.isScalar(target)) {
      return settings.builtIn.get(DefaultTypes.ofClass(target));
    } else if (target == Range.class) {
      return typeWith(new RangeCodec(field), settings);
    } else if (isArray && MULTIRANGE.matcher(text).lookingAt()) {
      if (JavaTypes.raw(JavaTypes.item(generic)) != Range.class) {
        throw new ConversionException(
            "an anonymous row does not tell its fields' types, and this field may be an array or a multirange",
            NAME_THE_TYPE);
      }
      return typeWith(new MultirangeCodec(typeWith(new RangeCodec(field), settings)), settings);
    } else if (isArray && text.endsWith("}")) {
      return typeWith(new ArrayCodec(field, ','), settings);
    } else if (Map.class.isAssignableFrom(target) && !text.startsWith("{")) {
      return typeWith(new HstoreCodec(), settings);
    }
    return settings.builtIn.get(text.startsWith("(") ? Oids.RECORD : Oids.JSON);
  }

  private static PgType typeWith(Codec<?> codec, TypeSettings settings) {
    return new PgType(
        new PgType.Id(Oids.INFERRED, "", "field"), codec, String.class, null, settings);
  }
}
