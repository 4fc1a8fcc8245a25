package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.DefaultTypes;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.type.Json;
import dev.penstock.type.JsonCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Calls the JSON mapper. What it throws may quote a value, so that is kept only as a cause. */
final class JsonMapping {
  private JsonMapping() {}

  static String of(Object argument, TypeSettings settings) {
    if (argument instanceof ArgumentSnapshot snapshot) {
      return snapshot.json().get();
    } else if (argument instanceof Json json && json.value() instanceof Json.Text given) {
      return TextCodec.checked(given.text());
    }
    JsonCodec mapper = settings.json();
    String text;
    try {
      text = mapper.toJson(argument instanceof Json json ? json.value() : argument);
    } catch (Throwable e) {
      throw ConversionException.thrownBy("the JSON mapper", e);
    }
    return TextCodec.checked(text);
  }

  static Converter reader(Type target, TypeSettings settings) {
    Class<?> boxed = JavaTypes.boxed(JavaTypes.raw(target));
    if (boxed == Boolean.class
        || (Number.class.isAssignableFrom(boxed) && DefaultTypes.isScalar(boxed))) {
      // A mapper may cut 1.5 down to 1, or read JSON's null as 0.
      return json -> ((String) json).strip().equals("null") ? null : Conversions.to(boxed, json);
    }
    JsonCodec mapper = settings.json();
    if (boxed == Json.class) {
      return json -> {
        Object value = read(mapper, (String) json, Object.class);
        return value == null ? null : new Json(value);
      };
    }
    SnakeCaseKeyCheck keys = new SnakeCaseKeyCheck(target, mapper);
    return json -> {
      Object value = read(mapper, (String) json, target);
      if (value != null) {
        keys.check((String) json, value);
      }
      return value;
    };
  }

  private static @Nullable Object read(JsonCodec mapper, String json, Type target) {
    try {
      return mapper.fromJson(json, target);
    } catch (Throwable e) {
      throw ConversionException.thrownBy("the JSON mapper", e);
    }
  }
}
