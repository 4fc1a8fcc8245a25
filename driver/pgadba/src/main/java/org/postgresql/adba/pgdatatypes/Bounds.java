package org.postgresql.adba.pgdatatypes;

import dev.penstock.pgadba.TimeText;
import dev.penstock.type.Range;
import java.time.temporal.Temporal;
import java.util.Comparator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A range, in which a null bound means that there is none. Those of one class are equal if the
 * server would return the same for both, so a range equals what comes back of it.
 */
abstract class Bounds<T extends Comparable<? super T>> {
  /**
   * How the bounds of a class behave.
   *
   * @param next the following value of a discrete type, or null if the type is continuous
   * @param normal one spelling for all values that the server takes for equal
   */
  record Kind<T>(@Nullable UnaryOperator<T> next, UnaryOperator<T> normal) {
    static <T> Kind<T> discrete(UnaryOperator<T> next) {
      return new Kind<>(next, UnaryOperator.identity());
    }

    static <T> Kind<T> continuous(UnaryOperator<T> normal) {
      return new Kind<>(null, normal);
    }
  }

  private final Kind<T> kind;
  private @Nullable T lower;
  private @Nullable T upper;
  private boolean lowerInclusive;
  private boolean upperInclusive;
  private boolean empty = true;

  Bounds(Kind<T> kind) {
    this.kind = kind;
  }

  Bounds(
      Kind<T> kind,
      @Nullable T lower,
      @Nullable T upper,
      boolean lowerInclusive,
      boolean upperInclusive) {
    this.kind = kind;
    Range<T> range = Range.of(lower, lowerInclusive, upper, upperInclusive);
    if (order(kind, range) > 0) {
      throw new IllegalArgumentException("A range's lower bound must not be above its upper.");
    }
    range = closedOpen(kind, range);
    this.lower = range.lower();
    this.upper = range.upper();
    this.lowerInclusive = range.lowerInclusive();
    this.upperInclusive = range.upperInclusive();
    empty = false;
  }

  /** Compares the lower bound with the upper. */
  private static <T extends Comparable<? super T>> int order(Kind<T> kind, Range<T> range) {
    T lower = range.lower();
    T upper = range.upper();
    return lower == null || upper == null
        ? -1
        : kind.normal().apply(lower).compareTo(kind.normal().apply(upper));
  }

  private static <T extends Comparable<? super T>> boolean holdsNothing(
      Kind<T> kind, Range<T> range) {
    return order(kind, range) == 0 && !(range.lowerInclusive() && range.upperInclusive());
  }

  /** The server keeps a discrete range as [lower,upper), but leaves an infinite date as it is. */
  private static <T extends Comparable<? super T>> Range<T> closedOpen(
      Kind<T> kind, Range<T> range) {
    if (order(kind, range) > 0 || holdsNothing(kind, range)) {
      return range;
    }
    UnaryOperator<T> next = kind.next();
    T lower = range.lower();
    T upper = range.upper();
    boolean lowerInclusive = range.lowerInclusive();
    boolean upperInclusive = range.upperInclusive();
    if (next != null && lower != null && !lowerInclusive && !TimeText.isInfinite(lower)) {
      lower = next.apply(lower);
      lowerInclusive = true;
    }
    if (next != null && upper != null && upperInclusive && !TimeText.isInfinite(upper)) {
      upper = next.apply(upper);
      upperInclusive = false;
    }
    return Range.of(lower, lowerInclusive, upper, upperInclusive);
  }

  /** Whether it holds no value, as does one that was made without bounds and has had none set. */
  public boolean isEmpty() {
    return normal().isEmpty();
  }

  public boolean isLowerInclusive() {
    return lowerInclusive;
  }

  public void setLowerInclusive(boolean inclusive) {
    lowerInclusive = inclusive;
  }

  public boolean isUpperInclusive() {
    return upperInclusive;
  }

  public void setUpperInclusive(boolean inclusive) {
    upperInclusive = inclusive;
  }

  final @Nullable T lower() {
    return lower;
  }

  final void lower(@Nullable T bound) {
    lower = bound;
    empty = false;
  }

  final @Nullable T upper() {
    return upper;
  }

  final void upper(@Nullable T bound) {
    upper = bound;
    empty = false;
  }

  private Range<T> normal() {
    T from = lower == null ? null : kind.normal().apply(lower);
    T to = upper == null ? null : kind.normal().apply(upper);
    Range<T> range = closedOpen(kind, Range.of(from, lowerInclusive, to, upperInclusive));
    return empty || holdsNothing(kind, range) ? Range.empty() : range;
  }

  /** The server's order: the empty range first, then by lower bound, then by upper. */
  final int compare(Bounds<T> other) {
    return Comparator.comparing((Range<T> range) -> !range.isEmpty())
        .thenComparing(Range::lower, Comparator.nullsFirst(Comparator.<T>naturalOrder()))
        .thenComparing(range -> !range.lowerInclusive())
        .thenComparing(Range::upper, Comparator.nullsLast(Comparator.<T>naturalOrder()))
        .thenComparing(Range::upperInclusive)
        .compare(normal(), other.normal());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bounds<?> that
        && that.kind.equals(kind)
        && that.normal().equals(normal());
  }

  @Override
  public int hashCode() {
    return normal().hashCode();
  }

  @Override
  public String toString() {
    return isEmpty()
        ? "empty"
        : Range.of(text(lower), lowerInclusive, text(upper), upperInclusive).toString();
  }

  private static @Nullable Object text(@Nullable Object bound) {
    return bound instanceof Temporal time ? TimeText.format(time) : bound;
  }
}
