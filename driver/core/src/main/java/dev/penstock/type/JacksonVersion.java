package dev.penstock.type;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds Jackson by name, the preferred version first, and builds the default mapper. */
enum JacksonVersion {
  THREE("tools.jackson.databind."),
  TWO("com.fasterxml.jackson.databind.");

  private static final String READING = "DeserializationFeature#";
  private static final String WRITING = "SerializationFeature#";
  private static final String DATES = "cfg.DateTimeFeature#";
  private static final String ENUMS = "cfg.EnumFeature#";

  private final String prefix;

  JacksonVersion(String prefix) {
    this.prefix = prefix;
  }

  static boolean isObjectMapper(Class<?> type) {
    return Arrays.stream(values()).anyMatch(v -> type.getName().equals(v.prefix + "ObjectMapper"));
  }

  static Optional<Object> newMapper() {
    for (JacksonVersion version : values()) {
      Class<?> mapper = version.load(JacksonVersion.class.getClassLoader());
      if (mapper == null) {
        // In a container the application's libraries may be out of the driver's sight.
        mapper = version.load(Thread.currentThread().getContextClassLoader());
      }
      if (mapper != null) {
        try {
          return Optional.of(version.build(mapper));
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(
              "Cannot configure Jackson. Give the driver JacksonJson.of(yourMapper).", e);
        }
      }
    }
    return Optional.empty();
  }

  private @Nullable Class<?> load(@Nullable ClassLoader loader) {
    try {
      return Class.forName(prefix + "json.JsonMapper", false, loader);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }

  /** The same in both versions, though their defaults differ, so that both store the same JSON. */
  private Map<String, Boolean> features() {
    boolean three = this == THREE;
    Map<String, Boolean> features = new HashMap<>();
    features.put(READING + "ACCEPT_FLOAT_AS_INT", false);
    features.put(READING + "FAIL_ON_NULL_FOR_PRIMITIVES", true);
    features.put(READING + "FAIL_ON_TRAILING_TOKENS", true);
    features.put(READING + "FAIL_ON_UNKNOWN_PROPERTIES", false);
    features.put(READING + "USE_BIG_DECIMAL_FOR_FLOATS", true);
    features.put(WRITING + "FAIL_ON_EMPTY_BEANS", true);
    features.put((three ? DATES : READING) + "ADJUST_DATES_TO_CONTEXT_TIME_ZONE", false);
    features.put((three ? DATES : WRITING) + "WRITE_DATES_AS_TIMESTAMPS", false);
    features.put((three ? DATES : WRITING) + "WRITE_DURATIONS_AS_TIMESTAMPS", false);
    features.put((three ? ENUMS : READING) + "FAIL_ON_NUMBERS_FOR_ENUMS", true);
    features.put((three ? ENUMS : READING) + "READ_ENUMS_USING_TO_STRING", false);
    features.put((three ? ENUMS : WRITING) + "WRITE_ENUMS_USING_TO_STRING", false);
    return features;
  }

  private Object build(Class<?> mapper) throws ReflectiveOperationException {
    Object builder = mapper.getMethod("builder").invoke(null);
    for (Map.Entry<String, Boolean> feature : features().entrySet()) {
      String[] name = feature.getKey().split("#", 2);
      Class<?> owner = Class.forName(prefix + name[0], true, mapper.getClassLoader());
      configure(builder, owner.getField(name[1]).get(null), feature.getValue());
    }
    builder.getClass().getMethod("findAndAddModules").invoke(builder);
    return builder.getClass().getMethod("build").invoke(builder);
  }

  private static void configure(Object builder, Object feature, boolean enabled)
      throws ReflectiveOperationException {
    for (Method method : builder.getClass().getMethods()) {
      if (method.getName().equals("configure")
          && method.getParameterTypes()[0].isInstance(feature)) {
        method.invoke(builder, feature, enabled);
        return;
      }
    }
    throw new NoSuchMethodException("configure(" + feature + ", boolean)");
  }
}
