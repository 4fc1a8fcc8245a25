package dev.penstock.internal.codec;

import dev.penstock.type.Json;
import dev.penstock.type.JsonCodec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** Calls the JSON mapper. What it throws may quote a value, so that is kept only as a cause. */
final class JsonText {
  private JsonText() {}

  static String of(Object argument, TypeSettings settings) {
    if (argument instanceof Frozen frozen) {
      return frozen.json().get();
    }
    JsonCodec mapper = settings.json();
    String text;
    try {
      text = mapper.toJson(argument instanceof Json json ? json.value() : argument);
    } catch (Throwable e) {
      throw Mismatch.thrownBy("the JSON mapper", e);
    }
    return TextCodec.checked(text);
  }

  static Converter reader(Type target, TypeSettings settings) {
    Class<?> boxed = JavaTypes.boxed(JavaTypes.raw(target));
    if (boxed == Boolean.class
        || (Number.class.isAssignableFrom(boxed) && NaturalTypes.isScalar(boxed))) {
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
    SnakeCaseKeys keys = new SnakeCaseKeys(target, mapper);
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
      throw Mismatch.thrownBy("the JSON mapper", e);
    }
  }
}
