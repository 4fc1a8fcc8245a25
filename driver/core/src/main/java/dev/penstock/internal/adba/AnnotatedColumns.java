package dev.penstock.internal.adba;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.SqlColumns;
import org.jspecify.annotations.Nullable;

/** Makes an object from a row, through its class's {@link SqlColumns} constructor or factory. */
final class AnnotatedColumns {
  private record Maker(Executable executable, List<String> columns, List<Class<?>> types) {}

  private static final ClassValue<List<Maker>> MAKERS =
      new ClassValue<>() {
        @Override
        protected List<Maker> computeValue(Class<?> type) {
          Stream<Method> factories =
              Stream.of(type.getMethods())
                  .filter(method -> Modifier.isStatic(method.getModifiers()))
                  .filter(method -> type.isAssignableFrom(method.getReturnType()));
          return Stream.<Executable>concat(Stream.of(type.getConstructors()), factories)
              .filter(maker -> maker.isAnnotationPresent(SqlColumns.class))
              .peek(Executable::trySetAccessible) // its class need not be public
              .map(
                  maker ->
                      new Maker(
                          maker,
                          List.of(maker.getAnnotation(SqlColumns.class).value()),
                          List.of(maker.getParameterTypes())))
              .toList();
        }
      };

  private AnnotatedColumns() {}

  static boolean isPresentOn(Class<?> type) {
    return !MAKERS.get(type).isEmpty();
  }

  static <T> @Nullable T read(Class<T> type, Result.Column row) {
    List<Maker> makers = MAKERS.get(type);
    Maker maker = makers.get(0);
    if (makers.size() > 1 || maker.columns.size() != maker.types.size()) {
      throw new IllegalArgumentException(
          type.getName()
              + " needs exactly one @SqlColumns constructor or factory, which names a column for"
              + " each of its parameters.");
    }
    Result.Column cursor = row.clone();
    @Nullable Object[] arguments = new Object[maker.types.size()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = cursor.at(maker.columns.get(i)).get(maker.types.get(i));
    }
    try {
      return type.cast(
          maker.executable instanceof Constructor<?> constructor
              ? constructor.newInstance(arguments)
              : ((Method) maker.executable).invoke(null, arguments));
    } catch (ReflectiveOperationException e) {
      throw Reflection.failure(maker.executable, e);
    }
  }
}
