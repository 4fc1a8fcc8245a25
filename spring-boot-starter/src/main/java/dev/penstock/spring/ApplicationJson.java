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
        .or(() -> jackson(context, "tools.jackson.databind"))
        .or(() -> jackson(context, "com.fasterxml.jackson.databind"));
  }

  /** A mapper of XML or CBOR is an ObjectMapper too, so a JsonMapper may have company. */
  private static Optional<JsonCodec> jackson(ApplicationContext context, String databind) {
    return unique(context, databind + ".ObjectMapper")
        .or(() -> unique(context, databind + ".json.JsonMapper"));
  }

  private static Optional<JsonCodec> unique(ApplicationContext context, String mapperClass) {
    if (!ClassUtils.isPresent(mapperClass, context.getClassLoader())) {
      return Optional.empty();
    }
    Class<?> type = ClassUtils.resolveClassName(mapperClass, context.getClassLoader());
    return Optional.ofNullable(context.getBeanProvider(type).getIfUnique()).map(JacksonJson::of);
  }
}
