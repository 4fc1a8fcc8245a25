package dev.penstock.type;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An array with the subscripts at which its dimensions start, to read and to send. A plain Java
 * array or List starts at 1 when it is sent, and leaves the bounds out when it is read. So an array
 * that starts elsewhere reads as a BoundedArray when no class is asked for.
 *
 * @param elements a Java array or a List, nested for more dimensions. It is not copied, and is
 *     compared by its contents
 * @param lowerBounds one for each dimension, outermost first. An empty array has no dimensions
 * @param <A> the class of the array or List
 */
public record BoundedArray<A>(A elements, List<Integer> lowerBounds) {
  /** Refuses elements that are neither an array nor a List. */
  public BoundedArray {
    if (!(elements instanceof List<?> || elements.getClass().isArray())) {
      throw new IllegalArgumentException("The elements must be an array or a List.");
    }
    lowerBounds = List.copyOf(lowerBounds);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BoundedArray<?> that
        && Objects.deepEquals(elements, that.elements)
        && lowerBounds.equals(that.lowerBounds);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(new Object[] {elements, lowerBounds});
  }

  @Override
  public String toString() {
    return "BoundedArray" + Arrays.deepToString(new Object[] {elements, lowerBounds});
  }
}
