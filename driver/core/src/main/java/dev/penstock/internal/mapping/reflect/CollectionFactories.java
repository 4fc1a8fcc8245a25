package dev.penstock.internal.mapping.reflect;

import dev.penstock.internal.codec.base.ConversionException;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import jdk.incubator.sql2.SqlArray;

/** Makes the collections that arrays are read as. */
public final class CollectionFactories {
  private CollectionFactories() {}

  public static Function<Object[], Object> of(Class<?> type) {
    if (type.isAssignableFrom(ArrayList.class)) {
      return CollectionFactories::list;
    } else if (type.isAssignableFrom(LinkedHashSet.class)) {
      return CollectionFactories::set;
    } else if (type.isAnnotationPresent(SqlArray.class)) {
      return annotated(type);
    }
    throw new ConversionException(
        "the driver cannot make that kind of collection",
        "Use a Java array, a List, a Set or a class with @SqlArray");
  }

  private static List<Object> list(Object[] elements) {
    return new ArrayList<>(Arrays.asList(elements));
  }

  private static Set<Object> set(Object[] elements) {
    Set<Object> set = new LinkedHashSet<>(Arrays.asList(elements));
    if (set.size() != elements.length) {
      throw new ConversionException(
          "a Set would drop the array's duplicates", "Use a List, or distinct in the query");
    }
    return set;
  }

  private static Function<Object[], Object> annotated(Class<?> type) {
    List<Executable> makers = new ArrayList<>(List.of(type.getConstructors()));
    for (Method method : type.getMethods()) {
      if (method.getName().equals("of")
          && Modifier.isStatic(method.getModifiers())
          && type.isAssignableFrom(method.getReturnType())) {
        makers.add(method);
      }
    }
    // A maker that takes the elements comes first, as the list may be immutable.
    makers.sort(Comparator.comparing(maker -> !takesElements(maker)));
    for (Executable maker : makers) {
      Class<?>[] takes = maker.getParameterTypes();
      if (takesElements(maker)) {
        MethodHandle make = Handles.spread(Handles.of(maker));
        return elements -> Handles.make(make, new Object[] {asArgument(elements, takes[0])});
      } else if (takes.length == 0 || Arrays.equals(takes, new Class<?>[] {int.class})) {
        MethodHandle make = Handles.spread(Handles.of(maker));
        return elements ->
            fill(
                Handles.make(make, takes.length == 0 ? takes : new Object[] {elements.length}),
                elements);
      }
    }
    throw new ConversionException(
        "the driver finds no way to make the @SqlArray class",
        "Give it a public constructor that takes nothing, a capacity or a List, or a static method of(...)");
  }

  private static boolean takesElements(Executable maker) {
    Class<?>[] takes = maker.getParameterTypes();
    return takes.length == 1 && (takes[0].isArray() || takes[0].isAssignableFrom(ArrayList.class));
  }

  private static Object asArgument(Object[] elements, Class<?> type) {
    if (!type.isArray()) {
      return list(elements);
    }
    Object array = Array.newInstance(type.componentType(), elements.length);
    try {
      for (int i = 0; i < elements.length; i++) {
        Array.set(array, i, elements[i]);
      }
    } catch (IllegalArgumentException e) {
      throw new ConversionException("its elements do not fit in " + type.getSimpleName());
    }
    return array;
  }

  @SuppressWarnings("unchecked") // the elements were read as the collection's own element type
  private static Object fill(Object collection, Object[] elements) {
    Collections.addAll((Collection<Object>) collection, elements);
    return collection;
  }
}
