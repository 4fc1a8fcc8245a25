package dev.penstock.internal.mapping.reflect;

import java.lang.invoke.MethodType;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves generic types. A type variable or wildcard that stays open counts as its bound. */
public final class JavaTypes {
  private static final ClassValue<Class<?>> BOXED =
      new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> primitive) {
          return MethodType.methodType(primitive).wrap().returnType();
        }
      };

  private record Parameterized(Class<?> raw, List<Type> arguments) implements ParameterizedType {
    @Override
    public Type[] getActualTypeArguments() {
      return arguments.toArray(Type[]::new);
    }

    @Override
    public Type getRawType() {
      return raw;
    }

    @Override
    public @Nullable Type getOwnerType() {
      return raw.getDeclaringClass();
    }

    /** Equal to the JDK's own, as the interface demands. */
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ParameterizedType that
          && raw.equals(that.getRawType())
          && Arrays.equals(getActualTypeArguments(), that.getActualTypeArguments());
    }

    @Override
    public int hashCode() {
      return arguments.hashCode() ^ Objects.hashCode(getOwnerType()) ^ raw.hashCode();
    }

    @Override
    public String toString() {
      return arguments.stream()
          .map(Type::getTypeName)
          .collect(Collectors.joining(", ", raw.getName() + "<", ">"));
    }
  }

  private record GenericArray(Type component) implements GenericArrayType {
    @Override
    public Type getGenericComponentType() {
      return component;
    }
  }

  private JavaTypes() {}

  public static Class<?> boxed(Class<?> type) {
    return type.isPrimitive() ? BOXED.get(type) : type;
  }

  public static boolean isFromJdk(Class<?> type) {
    return type.getName().startsWith("java.");
  }

  public static Type parameterized(Class<?> raw, Type argument) {
    return new Parameterized(raw, List.of(argument));
  }

  public static Class<?> raw(Type type) {
    if (type instanceof Class<?> raw) {
      return raw;
    } else if (type instanceof ParameterizedType parameterized) {
      return raw(parameterized.getRawType());
    } else if (type instanceof GenericArrayType array) {
      return raw(array.getGenericComponentType()).arrayType();
    }
    return raw(
        type instanceof WildcardType wildcard
            ? wildcard.getUpperBounds()[0]
            : ((TypeVariable<?>) type).getBounds()[0]);
  }

  /** What an Optional holds, or else the type itself. */
  public static Type withoutOptional(Type type) {
    return raw(type) == Optional.class ? argument(type, Optional.class, 0) : type;
  }

  /** What an array or an Iterable holds. For any other type it is Object. */
  public static Type item(Type sequence) {
    if (sequence instanceof GenericArrayType generic) {
      return generic.getGenericComponentType();
    }
    Class<?> raw = raw(sequence);
    return raw.isArray() ? raw.componentType() : argument(sequence, Iterable.class, 0);
  }

  /** What a type passes for one parameter of a generic class that it is or extends. */
  public static Type argument(Type type, Class<?> generic, int index) {
    Class<?> raw = raw(type);
    if (raw == generic) {
      return resolve(raw.getTypeParameters()[index], type);
    }
    return Stream.concat(
            Stream.ofNullable(raw.getGenericSuperclass()), Stream.of(raw.getGenericInterfaces()))
        .filter(parent -> generic.isAssignableFrom(raw(parent)))
        .findFirst()
        .map(parent -> argument(resolve(parent, type), generic, index))
        .orElse(Object.class);
  }

  /** The type of a member of the owner, free of type variables and wildcards. */
  public static Type resolve(Type type, Type owner) {
    if (type instanceof TypeVariable<?> variable) {
      if (variable.getGenericDeclaration() instanceof Class<?> parent
          && parent != raw(owner)
          && parent.isAssignableFrom(raw(owner))) {
        return argument(owner, parent, List.of(parent.getTypeParameters()).indexOf(variable));
      }
      int index = List.of(raw(owner).getTypeParameters()).indexOf(variable);
      return index >= 0 && owner instanceof ParameterizedType parameterized
          ? parameterized.getActualTypeArguments()[index]
          : raw(variable);
    } else if (type instanceof WildcardType wildcard) {
      return resolve(wildcard.getUpperBounds()[0], owner);
    } else if (type instanceof GenericArrayType array) {
      Type component = resolve(array.getGenericComponentType(), owner);
      return component instanceof Class<?> raw ? raw.arrayType() : new GenericArray(component);
    } else if (type instanceof ParameterizedType parameterized) {
      return new Parameterized(
          raw(type),
          Stream.of(parameterized.getActualTypeArguments())
              .map(argument -> resolve(argument, owner))
              .toList());
    }
    return type;
  }

  /** A type as source code with imports would write it. */
  public static String name(Type type) {
    if (type instanceof ParameterizedType parameterized) {
      return Stream.of(parameterized.getActualTypeArguments())
          .map(JavaTypes::name)
          .collect(Collectors.joining(", ", raw(type).getSimpleName() + "<", ">"));
    }
    return raw(type).getSimpleName();
  }
}
