package dev.penstock.internal.codec;

import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.List;

/** A range over any type. In binary it is a byte of flags, then the bounds that it has. */
public final class RangeCodec extends ContainerCodec<RangeValue> {
  private static final int NO_LOWER = 8;
  private static final int NO_UPPER = 16;
  private static final String MARKS = "()[],";

  public final PgType subtype;

  public RangeCodec(PgType subtype) {
    super(List.of(subtype));
    this.subtype = subtype;
  }

  @Override
  public RangeValue decodeBinary(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    int flags = in.next();
    Object lower = (flags & (RangeValue.EMPTY | NO_LOWER)) == 0 ? in.value(subtype.codec) : null;
    Object upper = (flags & (RangeValue.EMPTY | NO_UPPER)) == 0 ? in.value(subtype.codec) : null;
    in.expectEnd();
    return new RangeValue(flags, lower, upper);
  }

  @Override
  public RangeValue decodeText(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    RangeValue bounds = read(in);
    in.expectEnd();
    return bounds;
  }

  RangeValue read(ValueReader in) {
    if (in.sees('e')) {
      "empty".chars().forEach(c -> in.expect((char) c));
      return new RangeValue(RangeValue.EMPTY, null, null);
    }
    int flags = bracket(in, '[', '(') ? RangeValue.LOWER_INCLUSIVE : 0;
    Object lower = in.field(subtype.codec, ']');
    in.expect(',');
    Object upper = in.field(subtype.codec, ']');
    return new RangeValue(
        flags | (bracket(in, ']', ')') ? RangeValue.UPPER_INCLUSIVE : 0), lower, upper);
  }

  private static boolean bracket(ValueReader in, char inclusive, char exclusive) {
    boolean found = in.take(inclusive);
    if (!found) {
      in.expect(exclusive);
    }
    return found;
  }

  @Override
  public String format(RangeValue value) {
    if (value.has(RangeValue.EMPTY)) {
      return "empty";
    }
    return (value.has(RangeValue.LOWER_INCLUSIVE) ? "[" : "(")
        + formatField(subtype, value.lower(), MARKS)
        + ","
        + formatField(subtype, value.upper(), MARKS)
        + (value.has(RangeValue.UPPER_INCLUSIVE) ? "]" : ")");
  }

  @Override
  public void encode(RangeValue value, WireBuffer out) {
    out.int8(
        value.flags()
            | (value.lower() == null ? NO_LOWER : 0)
            | (value.upper() == null ? NO_UPPER : 0));
    if (value.lower() != null) {
      subtype.write(value.lower(), true, out);
    }
    if (value.upper() != null) {
      subtype.write(value.upper(), true, out);
    }
  }
}
