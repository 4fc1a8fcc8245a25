package dev.penstock.internal.adba;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.SqlParameter;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** Takes parameters from an object's {@link SqlParameter} methods. */
final class AnnotatedParameters {
  record Value(String marker, @Nullable Object value, @Nullable SqlType type) {}

  private record Getter(Method method, String marker, @Nullable SqlType type) {}

  private static final ClassValue<List<Getter>> GETTERS =
      new ClassValue<>() {
        @Override
        protected List<Getter> computeValue(Class<?> type) {
          return Stream.of(type.getMethods())
              .filter(
                  method -> method.isAnnotationPresent(SqlParameter.class) && !method.isBridge())
              .map(AnnotatedParameters::getter)
              .toList();
        }
      };

  private AnnotatedParameters() {}

  static boolean isPresentOn(Object value) {
    return !GETTERS.get(value.getClass()).isEmpty();
  }

  static List<Value> of(Object source) {
    return GETTERS.get(source.getClass()).stream().map(getter -> call(getter, source)).toList();
  }

  private static Value call(Getter getter, Object source) {
    try {
      return new Value(getter.marker, getter.method.invoke(source), getter.type);
    } catch (ReflectiveOperationException e) {
      throw Reflection.failure(getter.method, e);
    }
  }

  private static Getter getter(Method method) {
    if (method.getParameterCount() > 0) {
      throw new IllegalArgumentException("A @SqlParameter method takes no arguments: " + method);
    }
    method.trySetAccessible(); // its class need not be public
    SqlParameter annotation = method.getAnnotation(SqlParameter.class);
    return new Getter(method, annotation.marker(), sqlType(annotation.sqlType(), method));
  }

  /** In source code a nested class's name has a dot where its binary name has a dollar. */
  private static Class<?> load(String name, @Nullable ClassLoader loader)
      throws ClassNotFoundException {
    try {
      return Class.forName(name, true, loader);
    } catch (ClassNotFoundException e) {
      if (!name.contains(".")) {
        throw e;
      }
      return load(name.replaceFirst("\\.([^.]*)$", "\\$$1"), loader);
    }
  }

  private static @Nullable SqlType sqlType(String name, Method method) {
    int dot = name.lastIndexOf('.');
    try {
      if (dot < 0) {
        return name.equals("<default>") ? null : AdbaType.valueOf(name);
      }
      ClassLoader loader = method.getDeclaringClass().getClassLoader();
      Class<?> holder = load(name.substring(0, dot), loader);
      return (SqlType) holder.getField(name.substring(dot + 1)).get(null);
    } catch (ReflectiveOperationException | IllegalArgumentException | ClassCastException e) {
      throw new IllegalArgumentException(
          "The sqlType \"%s\" of %s is neither an AdbaType's name nor a qualified SqlType constant."
              .formatted(name, method),
          e);
    }
  }
}
