package dev.penstock.internal.mapping.reflect;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A property of a class that is not a record: a field, its accessors, or both.
 *
 * @param getter a public {@code getName()}, {@code isName()} or {@code name()}
 * @param setter a public {@code setName(value)}
 */
record Property(
    String name, @Nullable Field field, @Nullable Method getter, @Nullable Method setter) {
  private static final Pattern ACCESSOR = Pattern.compile("(?:get|is|set)(\\p{Lu}.*)");

  /** The properties that a class shows to others. A transient field hides its property. */
  static List<Property> allOf(Class<?> type) {
    List<Method> methods =
        Stream.of(type.getMethods())
            .filter(
                method ->
                    !Modifier.isStatic(method.getModifiers())
                        && !JavaTypes.isFromJdk(method.getDeclaringClass()))
            .sorted(Comparator.comparing(Method::getName).thenComparing(Method::isBridge))
            .toList();
    List<Property> found = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (Field field : fieldsOf(type)) {
      Property property = of(field.getName(), field, methods);
      boolean isNew = seen.add(stem(field.getName()));
      if (isNew
          && !Modifier.isTransient(field.getModifiers())
          && (property.isReadable() || property.setter != null)) {
        found.add(property);
      }
    }
    for (Method method : methods) {
      Matcher accessor = ACCESSOR.matcher(method.getName());
      if (accessor.matches() && seen.add(stem(accessor.group(1)))) {
        String name = accessor.group(1);
        Property property =
            of(Character.toLowerCase(name.charAt(0)) + name.substring(1), null, methods);
        if (property.getter != null || property.setter != null) {
          found.add(property);
        }
      }
    }
    return found;
  }

  /** The instance fields of a class and of its superclasses outside the JDK. */
  static List<Field> fieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> each = type;
        each != null && !JavaTypes.isFromJdk(each);
        each = each.getSuperclass()) {
      Stream.of(each.getDeclaredFields())
          .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
          .forEach(fields::add);
    }
    return fields;
  }

  /** What a property's field and accessors share. Kotlin and Lombok set isOpen with setOpen. */
  static String stem(String name) {
    return name.replaceFirst("^is(?=\\p{Lu})", "").toLowerCase(Locale.ROOT);
  }

  private static Property of(String name, @Nullable Field field, List<Method> methods) {
    List<String> getterNames = List.of("get" + name, "is" + stem(name), name);
    Method getter =
        methods.stream()
            .filter(
                method -> method.getParameterCount() == 0 && method.getReturnType() != void.class)
            .filter(method -> getterNames.stream().anyMatch(method.getName()::equalsIgnoreCase))
            .findFirst()
            .orElse(null);
    List<Method> setters =
        methods.stream()
            .filter(method -> method.getParameterCount() == 1)
            .filter(
                method ->
                    Stream.of(name, stem(name))
                        .anyMatch(each -> method.getName().equalsIgnoreCase("set" + each)))
            .toList();
    // Among overloads, the property's own type decides.
    Class<?> own = getter != null ? getter.getReturnType() : field != null ? field.getType() : null;
    Method setter =
        setters.stream()
            .filter(method -> setters.size() == 1 || method.getParameterTypes()[0] == own)
            .findFirst()
            .orElse(null);
    return new Property(name, field, getter, setter);
  }

  boolean isReadable() {
    return getter != null || hasPublicField();
  }

  /** Whether it keeps the value that the constructor gave it. */
  boolean isFinal() {
    return setter == null && field != null && Modifier.isFinal(field.getModifiers());
  }

  /** Whether any code may set it. */
  boolean isSettable() {
    return setter != null || (hasPublicField() && !isFinal());
  }

  private boolean hasPublicField() {
    return field != null && Modifier.isPublic(field.getModifiers());
  }

  AccessibleObject reader() {
    return getter != null ? getter : Objects.requireNonNull(field);
  }

  AccessibleObject writer() {
    return setter != null ? setter : Objects.requireNonNull(field);
  }

  /** The type that {@link #writer} takes. */
  Type type() {
    // A bridge, as javac makes for a setter of a superclass that is not public, has no generic
    // types.
    return setter != null && !(setter.isBridge() && field != null)
        ? setter.getGenericParameterTypes()[0]
        : Objects.requireNonNull(field).getGenericType();
  }
}
