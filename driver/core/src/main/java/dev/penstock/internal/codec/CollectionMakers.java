package dev.penstock.internal.codec;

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
final class CollectionMakers {
  private CollectionMakers() {}

  static Function<Object[], Object> of(Class<?> type) {
    if (type.isAssignableFrom(ArrayList.class)) {
      return CollectionMakers::list;
    } else if (type.isAssignableFrom(LinkedHashSet.class)) {
      return CollectionMakers::set;
    } else if (type.isAnnotationPresent(SqlArray.class)) {
      return annotated(type);
    }
    throw new Mismatch("an array becomes a Java array, a List, a Set or a class with @SqlArray");
  }

  private static List<Object> list(Object[] elements) {
    return new ArrayList<>(Arrays.asList(elements));
  }

  private static Set<Object> set(Object[] elements) {
    Set<Object> set = new LinkedHashSet<>(Arrays.asList(elements));
    if (set.size() != elements.length) {
      throw new Mismatch("a Set would drop its duplicates; use a List, or distinct in the query");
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
    throw new Mismatch(
        "a class with @SqlArray needs a public constructor that takes nothing, a capacity or a"
            + " List, or a static of");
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
      throw new Mismatch("its elements do not fit in " + type.getSimpleName());
    }
    return array;
  }

  @SuppressWarnings("unchecked") // the elements were read as the collection's own element type
  private static Object fill(Object collection, Object[] elements) {
    Collections.addAll((Collection<Object>) collection, elements);
    return collection;
  }
}
