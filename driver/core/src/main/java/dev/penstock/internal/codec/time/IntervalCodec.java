package dev.penstock.internal.codec.time;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.Bytes;
import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.Interval;
import java.time.Duration;
import java.time.Period;
import java.util.StringJoiner;

/** interval: microseconds, days and months. */
public final class IntervalCodec implements ScalarCodec<Interval> {
  private static final String[] UNITS = {" year", " mon", " day"};

  @Override
  public Interval decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, 16);
    return new Interval(
        Bytes.int32(data, at + 12), Bytes.int32(data, at + 8), Bytes.int64(data, at));
  }

  @Override
  public Interval parse(String text) {
    return IntervalParser.parse(text);
  }

  @Override
  public String format(Interval value) {
    if (value.equals(Interval.INFINITY) || value.equals(Interval.NEGATIVE_INFINITY)) {
      return value.days() > 0 ? "infinity" : "-infinity";
    }
    StringJoiner text = new StringJoiner(" ");
    int[] parts = {value.months() / 12, value.months() % 12, value.days()};
    String plus = ""; // the server marks a positive part only after a negative one
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] != 0) {
        text.add((parts[i] > 0 ? plus : "") + parts[i] + UNITS[i] + (parts[i] == 1 ? "" : "s"));
        plus = parts[i] < 0 ? "+" : "";
      }
    }
    if (value.micros() != 0 || text.length() == 0) {
      text.add((value.micros() < 0 ? "-" : plus) + IsoText.clock(value.micros()));
    }
    return text.toString();
  }

  @Override
  public Interval accept(Object argument) {
    try {
      if (argument instanceof Period period) {
        return Interval.of(period);
      } else if (argument instanceof Duration duration) {
        return Interval.of(duration);
      }
      return Conversions.to(Interval.class, argument);
    } catch (ArithmeticException e) {
      throw ConversionException.outOfRange();
    }
  }

  @Override
  public void encode(Interval value, WireBuffer out) {
    out.int64(value.micros()).int32(value.days()).int32(value.months());
  }
}
