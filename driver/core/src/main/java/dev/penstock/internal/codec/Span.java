package dev.penstock.internal.codec;

import dev.penstock.type.Range;
import org.jspecify.annotations.Nullable;

/** A range as the server keeps it: flags, and bounds that are null where there are none. */
record Span(int flags, @Nullable Object lower, @Nullable Object upper) {
  static final int EMPTY = 1;
  static final int LOWER_INCLUSIVE = 2;
  static final int UPPER_INCLUSIVE = 4;

  static Span of(Range<?> range) {
    int flags =
        (range.isEmpty() ? EMPTY : 0)
            | (range.lowerInclusive() ? LOWER_INCLUSIVE : 0)
            | (range.upperInclusive() ? UPPER_INCLUSIVE : 0);
    return new Span(flags, range.lower(), range.upper());
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  Span map(Converter bounds) {
    return new Span(
        flags,
        lower == null ? null : bounds.convert(lower),
        upper == null ? null : bounds.convert(upper));
  }

  Range<Object> toRange() {
    return has(EMPTY)
        ? Range.empty()
        : Range.of(lower, has(LOWER_INCLUSIVE), upper, has(UPPER_INCLUSIVE));
  }
}
