package dev.penstock.internal.codec;

import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A multirange, held as an array of one dimension. In binary it is a count, then the ranges. */
public final class MultirangeCodec extends ContainerCodec<ArrayValue> {
  public final PgType range;

  public MultirangeCodec(PgType range) {
    super(List.of(range));
    this.range = range;
  }

  @Override
  public ArrayValue decodeBinary(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    List<Object> ranges = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      int size = in.int32();
      ranges.add(range.codec.decodeBinary(data, in.skip(size), size));
    }
    in.expectEnd();
    return ArrayValue.of(ranges);
  }

  @Override
  public ArrayValue decodeText(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    List<Object> ranges = new ArrayList<>();
    in.expect('{');
    for (boolean more = !in.sees('}'); more; more = in.take(',')) {
      ranges.add(((RangeCodec) range.codec).read(in));
    }
    in.expect('}');
    in.expectEnd();
    return ArrayValue.of(ranges);
  }

  @Override
  public String format(ArrayValue value) {
    return Stream.of((Object[]) value.elements)
        .map(range::format)
        .collect(Collectors.joining(",", "{", "}"));
  }

  @Override
  public void encode(ArrayValue value, WireBuffer out) {
    out.int32(value.count());
    for (Object each : (Object[]) value.elements) {
      range.write(each, true, out);
    }
  }
}
