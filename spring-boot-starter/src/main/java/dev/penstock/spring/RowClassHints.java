package dev.penstock.spring;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.annotation.ReflectiveProcessor;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;

/** Opens each of the {@link RowClasses} to all the reflection that the driver's mapping uses. */
final class RowClassHints implements ReflectiveProcessor {
  @Override
  public void registerReflectionHints(ReflectionHints hints, AnnotatedElement bean) {
    Set<Class<?>> seen = new HashSet<>();
    RowClasses rows = AnnotatedElementUtils.findMergedAnnotation(bean, RowClasses.class);
    for (Class<?> type : Objects.requireNonNull(rows).value()) {
      register(hints, ResolvableType.forClass(type), seen);
    }
  }

  private static void register(ReflectionHints hints, ResolvableType type, Set<Class<?>> seen) {
    Class<?> raw = type.resolve();
    if (raw == null) {
      return;
    } else if (raw.isArray()) {
      hints.registerType(raw);
      register(hints, type.getComponentType(), seen);
      return;
    }
    // A raw class has only its own variables here, which may be bounded by the class itself.
    if (type.getType() instanceof ParameterizedType) {
      Stream.of(type.getGenerics())
          .filter(each -> !seen.contains(each.resolve()))
          .forEach(each -> register(hints, each, seen));
    }
    if (raw.isPrimitive() || raw.getName().startsWith("java.") || !seen.add(raw)) {
      return;
    }
    hints.registerType(
        raw,
        MemberCategory.INVOKE_DECLARED_CONSTRUCTORS,
        MemberCategory.INVOKE_DECLARED_METHODS,
        MemberCategory.ACCESS_DECLARED_FIELDS);
    register(hints, type.getSuperType(), seen);
    for (Field field : raw.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        register(hints, ResolvableType.forField(field, type), seen);
      }
    }
  }
}
