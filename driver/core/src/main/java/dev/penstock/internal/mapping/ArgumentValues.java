package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.ArrayValue;
import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.DefaultTypes;
import dev.penstock.internal.codec.MultirangeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.RangeCodec;
import dev.penstock.internal.codec.RangeValue;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.codec.string.EnumCodec;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.mapping.reflect.Wrapper;
import dev.penstock.type.Json;
import dev.penstock.type.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Converts an argument to the value that a type's codec writes. */
final class ArgumentValues {
  private ArgumentValues() {}

  /** The argument may be an {@link ArgumentSnapshot}. The result is null for NULL. */
  static @Nullable Object of(PgType type, @Nullable Object argument) {
    if (argument == null) {
      return null;
    } else if (argument instanceof Optional<?> optional) {
      return of(type, optional.orElse(null));
    }
    String custom = type.settings.hasCodecs() ? UserCodecs.format(type, argument) : null;
    if (custom != null) {
      return type.literal(custom);
    } else if (argument instanceof CharSequence text) {
      return type.literal(text.toString());
    } else if (type.codec instanceof JsonTextCodec
        || ArgumentSnapshot.classOf(argument) == Json.class) {
      return type.literal(JsonMapping.of(argument, type.settings));
    }
    Wrapper wrapper = Wrappers.find(type, ArgumentSnapshot.classOf(argument));
    if (wrapper != null) {
      return of(type, Wrappers.unwrap(wrapper, argument));
    }
    Object content = ArgumentSnapshot.open(argument);
    return type.codec instanceof ScalarCodec<?> scalar
        ? scalar(scalar, content)
        : container(type.codec, content);
  }

  /** A number, a date or the like goes into a text column as its own type would print it. */
  static Object scalar(ScalarCodec<?> codec, Object argument) {
    if (codec instanceof TextCodec
        && !(codec instanceof EnumCodec || argument instanceof Boolean)) {
      int oid = DefaultTypes.ofClass(argument.getClass());
      if (oid != Oids.INFERRED && oid != Oids.VARCHAR) {
        PgType own = TypeSettings.DEFAULT.builtIn.get(oid);
        return own.format(((ScalarCodec<?>) own.codec).accept(argument));
      }
    }
    return codec.accept(argument);
  }

  private static Object container(Codec<?> codec, Object argument) {
    if (codec instanceof ArrayCodec array) {
      return ArrayArguments.flatten(array, argument);
    } else if (codec instanceof CompositeCodec composite) {
      return Composites.toValue(composite, argument);
    } else if (codec instanceof RangeCodec range) {
      return range(range.subtype, argument);
    }
    return multirange(((MultirangeCodec) codec).range, argument);
  }

  private static RangeValue range(PgType subtype, Object argument) {
    if ((argument instanceof Range<?> range ? RangeValue.of(range) : argument)
        instanceof RangeValue bounds) {
      return bounds.map(bound -> of(subtype, bound));
    }
    throw new ConversionException(
        "the SQL expects a range", "Pass a Range, or a String such as [1,5)");
  }

  private static ArrayValue multirange(PgType range, Object argument) {
    Object given = ArrayArguments.asArray(argument);
    List<Object> ranges = new ArrayList<>();
    for (Object each : given instanceof Object[] several ? several : new Object[] {given}) {
      Object value = of(range, each);
      if (value == null) {
        throw new ConversionException("a multirange cannot hold null", "Leave the null out");
      }
      ranges.add(value);
    }
    return ArrayValue.of(ranges);
  }
}
