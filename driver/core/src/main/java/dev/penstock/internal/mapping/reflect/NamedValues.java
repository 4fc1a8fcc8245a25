package dev.penstock.internal.mapping.reflect;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.AccessibleObject;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The values that a record or a bean shows by name. */
public final class NamedValues {
  /**
   * One value.
   *
   * @param isDerived whether it is only a getter, with no field or setter of its name
   */
  public record Source(String name, MethodHandle getter, boolean isDerived) {
    /** Whether SQL means it by this name: {@code shipTo} or {@code ship_to}. */
    public boolean isCalled(String wanted) {
      return name.equals(wanted) || MappedClass.snakeCase(name).equals(wanted);
    }

    public @Nullable Object read(Object owner) {
      return Handles.call(getter, owner);
    }
  }

  private static final ClassValue<List<Source>> ALL =
      new ClassValue<>() {
        @Override
        protected List<Source> computeValue(Class<?> type) {
          if (type.isRecord()) {
            return Stream.of(type.getRecordComponents())
                .map(each -> source(each.getName(), each.getAccessor(), false))
                .toList();
          }
          return Property.allOf(type).stream()
              .filter(Property::isReadable)
              .map(
                  each ->
                      source(
                          each.name(),
                          each.reader(),
                          each.field() == null && each.setter() == null))
              .toList();
        }
      };

  private NamedValues() {}

  public static List<Source> of(Class<?> type) {
    return ALL.get(type);
  }

  private static Source source(String name, AccessibleObject reader, boolean isDerived) {
    return new Source(name, Handles.unary(Handles.of(reader)), isDerived);
  }
}
