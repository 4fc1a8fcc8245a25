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
 * @param <T> the class of the bounds
 */
public final class Range<T> {
  private final @Nullable T lower;
  private final boolean lowerInclusive;
  private final @Nullable T upper;
  private final boolean upperInclusive;
  private final boolean empty;

  private Range(
      @Nullable T lower,
      boolean lowerInclusive,
      @Nullable T upper,
      boolean upperInclusive,
      boolean empty) {
    this.lower = lower;
    this.lowerInclusive = lowerInclusive && lower != null;
    this.upper = upper;
    this.upperInclusive = upperInclusive && upper != null;
    this.empty = empty;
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

  /** The lower bound, or null if the range has none or is empty. */
  public @Nullable T lower() {
    return lower;
  }

  /** The upper bound, or null if the range has none or is empty. */
  public @Nullable T upper() {
    return upper;
  }

  /** Whether the range holds its lower bound. */
  public boolean lowerInclusive() {
    return lowerInclusive;
  }

  /** Whether the range holds its upper bound. */
  public boolean upperInclusive() {
    return upperInclusive;
  }

  /** Whether this is {@link #empty()}. */
  public boolean isEmpty() {
    return empty;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Range<?> that
        && empty == that.empty
        && lowerInclusive == that.lowerInclusive
        && upperInclusive == that.upperInclusive
        && Objects.equals(lower, that.lower)
        && Objects.equals(upper, that.upper);
  }

  @Override
  public int hashCode() {
    return Objects.hash(lower, lowerInclusive, upper, upperInclusive, empty);
  }

  @Override
  public String toString() {
    if (empty) {
      return "empty";
    }
    return (lowerInclusive ? "[" : "(")
        + Objects.toString(lower, "")
        + ","
        + Objects.toString(upper, "")
        + (upperInclusive ? "]" : ")");
  }
}
