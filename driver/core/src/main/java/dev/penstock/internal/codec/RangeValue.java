package dev.penstock.internal.codec;

import dev.penstock.type.Range;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A range as the server keeps it: flags, and bounds that are null where there are none. */
public record RangeValue(int flags, @Nullable Object lower, @Nullable Object upper) {
  static final int EMPTY = 1;
  static final int LOWER_INCLUSIVE = 2;
  static final int UPPER_INCLUSIVE = 4;

  public static RangeValue of(Range<?> range) {
    int flags =
        (range.isEmpty() ? EMPTY : 0)
            | (range.lowerInclusive() ? LOWER_INCLUSIVE : 0)
            | (range.upperInclusive() ? UPPER_INCLUSIVE : 0);
    return new RangeValue(flags, range.lower(), range.upper());
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  public RangeValue map(Function<Object, @Nullable Object> bounds) {
    return new RangeValue(
        flags,
        lower == null ? null : bounds.apply(lower),
        upper == null ? null : bounds.apply(upper));
  }

  public Range<Object> toRange() {
    return has(EMPTY)
        ? Range.empty()
        : Range.of(lower, has(LOWER_INCLUSIVE), upper, has(UPPER_INCLUSIVE));
  }
}
