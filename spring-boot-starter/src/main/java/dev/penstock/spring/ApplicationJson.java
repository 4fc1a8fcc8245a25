package dev.penstock.spring;

import dev.penstock.type.JacksonJson;
import dev.penstock.type.JsonCodec;
import java.util.Optional;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Finds how the application maps JSON: its JsonCodec, or its mapper of Jackson 3 or else 2. */
final class ApplicationJson {
  private ApplicationJson() {}

  static Optional<JsonCodec> find(ApplicationContext context) {
    return Optional.ofNullable(context.getBeanProvider(JsonCodec.class).getIfAvailable())
        .or(() -> jackson(context, "tools.jackson.databind.ObjectMapper"))
        .or(() -> jackson(context, "com.fasterxml.jackson.databind.ObjectMapper"));
  }

  private static Optional<JsonCodec> jackson(ApplicationContext context, String mapperClass) {
    if (!ClassUtils.isPresent(mapperClass, context.getClassLoader())) {
      return Optional.empty();
    }
    Class<?> type = ClassUtils.resolveClassName(mapperClass, context.getClassLoader());
    return Optional.ofNullable(context.getBeanProvider(type).getIfUnique()).map(JacksonJson::of);
  }
}
