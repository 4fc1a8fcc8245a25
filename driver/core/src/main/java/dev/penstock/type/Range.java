package dev.penstock.type;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A value of a range type. A multirange is a List of these. A null bound means that there is none,
 * and is never inclusive.
 *
 * <p>Only the server knows a type's order, so a range is kept as it is given. The server turns the
 * integers {@code [1,3]} into {@code [1,4)}, and {@code [1,1)} into the empty range.
 *
 * @param lower null if the range has no lower bound or is empty
 * @param upper null if the range has no upper bound or is empty
 * @param isEmpty whether this is {@link #empty()}
 * @param <T> the class of the bounds
 */
public record Range<T>(
    @Nullable T lower,
    boolean lowerInclusive,
    @Nullable T upper,
    boolean upperInclusive,
    boolean isEmpty) {
  /** Refuses an empty range that has a bound. */
  public Range {
    if (isEmpty && (lower != null || upper != null)) {
      throw new IllegalArgumentException("An empty range has no bounds.");
    }
    lowerInclusive = lowerInclusive && lower != null;
    upperInclusive = upperInclusive && upper != null;
  }

  /** The range that holds nothing. */
  public static <T> Range<T> empty() {
    return new Range<>(null, false, null, false, true);
  }

  /** A range with any kind of bounds. */
  public static <T> Range<T> of(
      @Nullable T lower, boolean lowerInclusive, @Nullable T upper, boolean upperInclusive) {
    return new Range<>(lower, lowerInclusive, upper, upperInclusive, false);
  }

  /** {@code [lower,upper)}, the form in which the server returns ranges of integers and dates. */
  public static <T> Range<T> closedOpen(@Nullable T lower, @Nullable T upper) {
    return of(lower, true, upper, false);
  }

  /** {@code [lower,upper]}. */
  public static <T> Range<T> closed(@Nullable T lower, @Nullable T upper) {
    return of(lower, true, upper, true);
  }

  /** {@code (lower,upper]}. */
  public static <T> Range<T> openClosed(@Nullable T lower, @Nullable T upper) {
    return of(lower, false, upper, true);
  }

  /** {@code (lower,upper)}. */
  public static <T> Range<T> open(@Nullable T lower, @Nullable T upper) {
    return of(lower, false, upper, false);
  }

  @Override
  public String toString() {
    if (isEmpty) {
      return "empty";
    }
    return (lowerInclusive ? "[" : "(")
        + Objects.toString(lower, "")
        + ","
        + Objects.toString(upper, "")
        + (upperInclusive ? "]" : ")");
  }
}
