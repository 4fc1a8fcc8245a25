package dev.penstock.internal.mapping.reflect;

import dev.penstock.internal.codec.base.ConversionException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A class that stands for the one value in it, such as {@code record Id(long value)}. It has a
 * single field, which is final, and a constructor that takes just that.
 */
public final class Wrapper {
  private static final ClassValue<Optional<Wrapper>> ALL =
      new ClassValue<>() {
        @Override
        protected Optional<Wrapper> computeValue(Class<?> type) {
          return Optional.ofNullable(find(type));
        }
      };

  private final Type valueType;
  private final MethodHandle getter;
  private final MethodHandle constructor;

  private Wrapper(Class<?> type, Field field) throws NoSuchMethodException {
    valueType = field.getGenericType();
    getter =
        Handles.unary(
            Handles.of(type.isRecord() ? type.getRecordComponents()[0].getAccessor() : field));
    constructor = Handles.unary(Handles.of(type.getDeclaredConstructor(field.getType())));
  }

  /** Null if the class is not a wrapper. */
  public static @Nullable Wrapper of(Class<?> type) {
    return ALL.get(type).orElse(null);
  }

  private static @Nullable Wrapper find(Class<?> type) {
    Field field = onlyField(type);
    try {
      return field == null || wrapsItself(type) ? null : new Wrapper(type, field);
    } catch (NoSuchMethodException | ConversionException unusable) {
      return null;
    }
  }

  private static @Nullable Field onlyField(Class<?> type) {
    List<Field> fields = MappedClass.isReadable(type) ? Property.fieldsOf(type) : List.of();
    return fields.size() == 1 && Modifier.isFinal(fields.get(0).getModifiers())
        ? fields.get(0)
        : null;
  }

  /** Such as {@code record Node(Node next)}, where unwrapping would never reach a value. */
  private static boolean wrapsItself(Class<?> type) {
    Set<Class<?>> seen = new HashSet<>();
    for (Field field = onlyField(type); field != null; field = onlyField(field.getType())) {
      if (!seen.add(field.getType())) {
        return true;
      }
    }
    return false;
  }

  /** The type of the value, given the wrapper's own type arguments. */
  public Type valueType(Type wrapper) {
    return JavaTypes.resolve(valueType, wrapper);
  }

  public Object wrap(Object value) {
    return Handles.make(constructor, value);
  }

  public @Nullable Object unwrap(Object wrapper) {
    return Handles.call(getter, wrapper);
  }
}
