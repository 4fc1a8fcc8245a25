package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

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

  /** Marks text of an unknown type. */
  static final class FieldCodec extends TextCodec {}

  private AnonymousRecords() {}

  static Converter reader(TypeSettings settings, Type target) {
    PgType field = typeWith(new FieldCodec(), settings);
    Struct struct = Struct.of(JavaTypes.raw(target));
    Converter members = struct.reader(target, i -> field);
    return text -> {
      byte[] bytes = ((String) text).getBytes(UTF_8);
      Object[] fields =
          CompositeCodec.readFields(new Cursor(bytes, 0, bytes.length), i -> field).toArray();
      if (fields.length != struct.members.size()) {
        throw new Mismatch(
            "it has %s fields, but %s has %s components"
                .formatted(fields.length, JavaTypes.name(target), struct.members.size()));
      }
      return members.convert(fields);
    };
  }

  static Converter field(PgType field, Type target) {
    Class<?> raw = JavaTypes.boxed(JavaTypes.raw(target));
    if (raw.isEnum() || raw == Boolean.class || Number.class.isAssignableFrom(raw)) {
      return Converters.of(field.settings.builtIn.get(Oids.TEXT), target);
    }
    // Chosen with each value, which also lets a record have a component of its own class.
    return value -> {
      String text = (String) value;
      PgType type = guess(field, target, text);
      if (PlainText.rulesOut(type, text)
          || (type.oid == Oids.INTERVAL && !INTERVAL.matcher(text).matches())) {
        throw new Mismatch(
            "it is no %s in ISO form; cast the row to a named composite type".formatted(type));
      }
      return Converters.of(type, target).convert(type.decode(text));
    };
  }

  private static PgType guess(PgType field, Type generic, String text) {
    Class<?> target = JavaTypes.boxed(JavaTypes.raw(generic));
    TypeSettings settings = field.settings;
    boolean isArray = ArrayReader.isSequence(target) || target == BoundedArray.class;
    if (NaturalTypes.isScalar(target)) {
      return settings.builtIn.get(NaturalTypes.ofClass(target));
    } else if (target == Range.class) {
      return typeWith(new RangeCodec(field), settings);
    } else if (isArray && MULTIRANGE.matcher(text).lookingAt()) {
      if (JavaTypes.raw(JavaTypes.item(generic)) != Range.class) {
        throw new Mismatch(
            "it may be an array or a multirange; cast the row to a named composite type");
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
