package dev.penstock.type;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A {@link JsonCodec} on Jackson 2 or 3, which the application supplies: the driver depends on
 * neither. What Jackson refuses is an IllegalArgumentException, caused by Jackson's exception.
 */
public final class JacksonJson implements JsonCodec {
  private final MethodHandle write;
  private final MethodHandle readerFor;
  private final MethodHandle read;

  /** A reader has its deserializer at hand, which the mapper would look up for every value. */
  private final Map<Type, Object> readers = new ConcurrentHashMap<>();

  private JacksonJson(Object mapper, Class<?> api) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.publicLookup();
    MethodHandle constructType =
        lookup.unreflect(api.getMethod("constructType", Type.class)).bindTo(mapper);
    MethodHandle forJavaType =
        lookup
            .unreflect(api.getMethod("readerFor", constructType.type().returnType()))
            .bindTo(mapper);
    this.readerFor = MethodHandles.filterArguments(forJavaType, 0, constructType);
    this.read =
        lookup
            .unreflect(forJavaType.type().returnType().getMethod("readValue", String.class))
            .asType(methodType(Object.class, Object.class, String.class));
    this.write =
        lookup
            .findVirtual(api, "writeValueAsString", methodType(String.class, Object.class))
            .bindTo(mapper);
  }

  /**
   * A codec that uses the application's own mapper, as it is configured.
   *
   * @param mapper an ObjectMapper of Jackson 2 or 3
   */
  public static JacksonJson of(Object mapper) {
    for (Class<?> type = mapper.getClass(); type != null; type = type.getSuperclass()) {
      if (JacksonVersion.isObjectMapper(type)) {
        try {
          return new JacksonJson(mapper, type);
        } catch (ReflectiveOperationException e) {
          throw new IllegalArgumentException("This version of Jackson is not supported.", e);
        }
      }
    }
    throw new IllegalArgumentException(
        "Expected an ObjectMapper of Jackson 2 or 3, not a " + mapper.getClass().getName() + ".");
  }

  /**
   * A codec with a new mapper of Jackson 3, or else of Jackson 2, or empty if neither is present.
   *
   * <p>The mapper refuses a fraction for an integer, null for a primitive, a number for an enum,
   * text after the value, and an object with no properties that it can see. It reads untyped
   * fractions as BigDecimal, ignores unknown properties, and has the Jackson modules that are
   * present. It writes {@code java.time} values as ISO text, for which Jackson 2 needs
   * jackson-datatype-jsr310.
   */
  public static Optional<JsonCodec> find() {
    return JacksonVersion.newMapper().map(JacksonJson::of);
  }

  @Override
  public String toJson(Object value) {
    try {
      return (String) write.invokeExact(value);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalArgumentException("Jackson cannot write a " + value.getClass().getName(), e);
    }
  }

  @Override
  public @Nullable Object fromJson(String json, Type type) {
    try {
      Object reader = readers.get(type);
      if (reader == null) {
        reader = readerFor.invoke(type);
        readers.put(type, reader);
      }
      return (Object) read.invokeExact(reader, json);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalArgumentException("Jackson cannot read it as " + type.getTypeName(), e);
    }
  }
}
