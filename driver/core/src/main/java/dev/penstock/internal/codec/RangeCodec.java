package dev.penstock.internal.codec;

import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.Range;
import java.util.List;

/** A range over any type. In binary it is a byte of flags, then the bounds that it has. */
final class RangeCodec extends ContainerCodec<Span> {
  private static final int NO_LOWER = 8;
  private static final int NO_UPPER = 16;
  private static final String MARKS = "()[],";

  final PgType subtype;

  RangeCodec(PgType subtype) {
    super(List.of(subtype));
    this.subtype = subtype;
  }

  @Override
  public Span decodeBinary(byte[] data, int at, int length) {
    Cursor in = new Cursor(data, at, length);
    int flags = in.next();
    Object lower = (flags & (Span.EMPTY | NO_LOWER)) == 0 ? in.value(subtype) : null;
    Object upper = (flags & (Span.EMPTY | NO_UPPER)) == 0 ? in.value(subtype) : null;
    in.expectEnd();
    return new Span(flags, lower, upper);
  }

  @Override
  public Span decodeText(byte[] data, int at, int length) {
    Cursor in = new Cursor(data, at, length);
    Span span = read(in);
    in.expectEnd();
    return span;
  }

  Span read(Cursor in) {
    if (in.sees('e')) {
      "empty".chars().forEach(c -> in.expect((char) c));
      return new Span(Span.EMPTY, null, null);
    }
    int flags = bracket(in, '[', '(') ? Span.LOWER_INCLUSIVE : 0;
    Object lower = in.field(subtype, ']');
    in.expect(',');
    Object upper = in.field(subtype, ']');
    return new Span(flags | (bracket(in, ']', ')') ? Span.UPPER_INCLUSIVE : 0), lower, upper);
  }

  private static boolean bracket(Cursor in, char inclusive, char exclusive) {
    boolean found = in.take(inclusive);
    if (!found) {
      in.expect(exclusive);
    }
    return found;
  }

  @Override
  public String format(Span value) {
    if (value.has(Span.EMPTY)) {
      return "empty";
    }
    return (value.has(Span.LOWER_INCLUSIVE) ? "[" : "(")
        + formatField(subtype, value.lower(), MARKS)
        + ","
        + formatField(subtype, value.upper(), MARKS)
        + (value.has(Span.UPPER_INCLUSIVE) ? "]" : ")");
  }

  @Override
  public Span accept(Object argument) {
    if ((argument instanceof Range<?> range ? Span.of(range) : argument) instanceof Span span) {
      return span.map(subtype::accept);
    }
    throw new Mismatch("it takes a Range");
  }

  @Override
  public void encode(Span value, WireBuffer out) {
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
