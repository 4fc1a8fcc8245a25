package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.type.JsonCodec;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Notices that a JSON mapper has passed over the key zip_code and left the component zipCode null.
 * The column zip_code would have filled it, and to_jsonb names its keys after columns. Thread-safe.
 */
final class SnakeCaseKeyCheck {
  private final JsonCodec mapper;

  /** Each component's name, by its key in snake case, until the mapper is seen to cope with it. */
  private final Map<String, String> unchecked = new ConcurrentHashMap<>();

  SnakeCaseKeyCheck(Type target, JsonCodec mapper) {
    this.mapper = mapper;
    addComponents(target, new HashSet<>());
  }

  private void addComponents(Type type, Set<Class<?>> seen) {
    Class<?> raw = JavaTypes.raw(type);
    if (raw.isArray()) {
      addComponents(JavaTypes.item(type), seen);
    } else if (type instanceof ParameterizedType generic) {
      for (Type argument : generic.getActualTypeArguments()) {
        addComponents(argument, seen);
      }
    }
    if (raw.isRecord() && seen.add(raw)) {
      for (RecordComponent component : raw.getRecordComponents()) {
        String key = MappedClass.snakeCase(component.getName());
        if (!key.equals(component.getName())) {
          unchecked.put(key, component.getName());
        }
        addComponents(component.getGenericType(), seen);
      }
    }
  }

  /** The mapper's naming rules are unknown, so the object is written back to see what was set. */
  void check(String json, Object read) {
    if (unchecked.isEmpty()) {
      return;
    }
    unchecked.forEach(
        (key, name) -> {
          if (hasKey(json, key) && !hasKey(json, name) && hasValue(json, key)) {
            String written = written(read);
            if (hasKey(written, name) && !hasValue(written, name) && !hasValue(written, key)) {
              throw new ConversionException(
                  "the JSON mapper ignored the key %s and left %s null".formatted(key, name),
                  "Rename the key, or tell the mapper of it, as with @JsonAlias");
            }
            unchecked.remove(key);
          }
        });
  }

  private String written(Object read) {
    try {
      return mapper.toJson(read);
    } catch (RuntimeException e) {
      return ""; // a class need not be writable to be read
    }
  }

  private static boolean hasKey(String json, String key) {
    return json.contains('"' + key + '"');
  }

  private static boolean hasValue(String json, String key) {
    return Pattern.compile(Pattern.quote('"' + key + '"') + "\\s*:\\s*+(?!null)")
        .matcher(json)
        .find();
  }
}
