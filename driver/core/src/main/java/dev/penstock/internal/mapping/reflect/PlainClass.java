package dev.penstock.internal.mapping.reflect;

import dev.penstock.internal.codec.base.ConversionException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How to fill a class that is neither a record nor annotated: a bean, a class with one constructor,
 * or a Kotlin data class.
 *
 * @param rest the properties to set once the constructor has run
 */
record PlainClass(Constructor<?> constructor, List<String> parameterNames, List<Property> rest) {
  static PlainClass of(Class<?> type) {
    if (type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers())) {
      throw new ConversionException(
          type.getSimpleName() + " is an inner class, which needs an outer object",
          "Make it a static or top-level class, or a record");
    }
    List<Property> properties = Property.allOf(type);
    Constructor<?> constructor = constructorOf(type, properties);
    List<String> names = ParameterNames.of(constructor);
    Set<String> taken = names.stream().map(Property::stem).collect(Collectors.toSet());
    // A bean may have no setter for a field such as its id. Behind another constructor, such a
    // field is derived.
    List<Property> rest =
        properties.stream()
            .filter(
                each ->
                    each.isSettable()
                        || (names.isEmpty() && each.field() != null && !each.isFinal()))
            .filter(each -> !taken.contains(Property.stem(each.name())))
            .toList();
    if (names.isEmpty() && rest.isEmpty()) {
      throw new ConversionException(
          type.getSimpleName() + " has nothing that the driver can set",
          "Give it setters, public fields or a constructor with parameters");
    }
    return new PlainClass(constructor, names, rest);
  }

  private static Constructor<?> constructorOf(Class<?> type, List<Property> properties) {
    // Kotlin adds synthetic constructors for default arguments.
    List<Constructor<?>> all =
        Stream.of(type.getDeclaredConstructors()).filter(each -> !each.isSynthetic()).toList();
    if (all.size() == 1) {
      return all.get(0);
    }
    List<Class<?>> components = dataClassComponents(type);
    // The constructor without parameters would leave a final property at its default, in silence.
    boolean hasFinals = properties.stream().anyMatch(Property::isFinal);
    List<Constructor<?>> suitable =
        all.stream()
            .filter(
                each ->
                    components.isEmpty()
                        ? (each.getParameterCount() > 0) == hasFinals
                        : List.of(each.getParameterTypes()).equals(components))
            .toList();
    if (suitable.size() != 1) {
      throw new ConversionException(
          type.getSimpleName()
              + " has several constructors, and the driver cannot tell which to call",
          "Use a record, a bean without final properties, a function of the Row, or a TypeCodec");
    }
    return suitable.get(0);
  }

  /** A data class has a method component1, component2 and so on for its primary constructor. */
  private static List<Class<?>> dataClassComponents(Class<?> type) {
    Map<String, Class<?>> returned = new HashMap<>();
    Stream.of(type.getDeclaredMethods())
        .forEach(method -> returned.put(method.getName(), method.getReturnType()));
    List<Class<?>> components = new ArrayList<>();
    for (int n = 1; returned.containsKey("component" + n); n++) {
      components.add(returned.get("component" + n));
    }
    return components;
  }

  /** The name and type of each value that {@link #factory} takes, in order. */
  Map<String, Type> members() {
    Map<String, Type> members = new LinkedHashMap<>();
    for (int i = 0; i < parameterNames.size(); i++) {
      members.put(parameterNames.get(i), constructor.getParameters()[i].getParameterizedType());
    }
    rest.forEach(property -> members.put(property.name(), property.type()));
    return members;
  }

  ObjectFactory factory() {
    return new ObjectFactory(
        Handles.of(constructor),
        rest.stream().map(property -> Handles.setter(property.writer())).toList());
  }
}
