package dev.penstock.internal.mapping.reflect;

import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes an object from a value for each member of its {@link MappedClass}. The constructor takes
 * the first values, and each one after those has a setter.
 */
public record ObjectFactory(MethodHandle constructor, List<MethodHandle> setters) {
  /** A function from an Object[] of all the values. */
  public Function<@Nullable Object[], Object> fromArray() {
    int count = constructor.type().parameterCount();
    MethodHandle spread = Handles.spread(constructor);
    return values -> {
      Object made = Handles.make(spread, setters.isEmpty() ? values : Arrays.copyOf(values, count));
      setRest(made, i -> values[i]);
      return made;
    };
  }

  /** Sets the members that the constructor does not take, each to the value for its index. */
  public void setRest(Object made, IntFunction<@Nullable Object> values) {
    int first = constructor.type().parameterCount();
    for (int i = 0; i < setters.size(); i++) {
      Handles.set(setters.get(i), made, values.apply(first + i));
    }
  }
}
