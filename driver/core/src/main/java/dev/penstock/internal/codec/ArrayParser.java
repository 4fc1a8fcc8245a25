package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.codec.number.IntegerCodec;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the server's text for one array, such as <code>[0:1][1:1]={{"a b"},{NULL}}</code>. */
final class ArrayParser {
  private static final byte[] NULL = "NULL".getBytes(UTF_8);

  private final ArrayCodec codec;
  private final byte[] data;
  private final ValueReader in;
  private final @Nullable Primitive primitive;
  private final Object elements;
  private int count;

  ArrayParser(ArrayCodec codec, byte[] data, int at, int length) {
    this.codec = codec;
    this.data = data;
    this.in = new ValueReader(data, at, length);
    int most = 1;
    boolean mayHaveNulls = false;
    for (int i = at; i < at + length; i++) {
      most += data[i] == codec.delimiter ? 1 : 0;
      mayHaveNulls |= data[i] == 'U'; // no number has one, though NaN has an N
    }
    primitive = mayHaveNulls ? null : codec.primitive;
    elements = primitive == null ? new Object[most] : primitive.newArray(most);
  }

  ArrayValue parse() {
    int[] declared = new int[ArrayValue.MAX_DIMENSIONS];
    int bounds = 0;
    for (; in.take('['); bounds++) {
      int from = in.position();
      declared[bounds] = (int) IntegerCodec.INT4.parse(data, from, in.seek(':', ':', ':'));
      in.seek(']', ']', ']');
      in.expect(']');
    }
    in.take('=');
    int dimensions = 0;
    while (dimensions < in.remaining() && data[in.position() + dimensions] == '{') {
      dimensions++;
    }
    if (dimensions == 1 && in.remaining() == 2 && data[in.position() + 1] == '}') {
      return ArrayValue.EMPTY;
    } else if (dimensions > declared.length || (bounds != 0 && bounds != dimensions)) {
      throw ConversionException.malformed();
    }
    int[] lengths = new int[dimensions];
    readDimension(lengths, 0);
    in.expectEnd();
    return new ArrayValue(
        lengths,
        bounds == 0 ? ArrayValue.defaultBounds(dimensions) : Arrays.copyOf(declared, dimensions),
        elements instanceof Object[] all && all.length != count
            ? Arrays.copyOf(all, count)
            : elements);
  }

  private void readDimension(int[] lengths, int dimension) {
    in.expect('{');
    int length = 0;
    do {
      if (dimension + 1 < lengths.length) {
        readDimension(lengths, dimension + 1);
      } else {
        readElement();
      }
      length++;
    } while (in.take(codec.delimiter));
    in.expect('}');
    if (lengths[dimension] != 0 && lengths[dimension] != length) {
      throw ConversionException.malformed();
    }
    lengths[dimension] = length;
  }

  private void readElement() {
    if (primitive == null && in.sees('"')) {
      ((Object[]) elements)[count++] = in.quoted(codec.element.codec);
      return;
    }
    int from = in.position();
    int length = in.seek(codec.delimiter, '}', '{');
    if (primitive != null) {
      primitive.parse(data, from, length, elements, count);
    } else if (!Arrays.equals(data, from, from + length, NULL, 0, NULL.length)) {
      ((Object[]) elements)[count] = codec.element.codec.decodeText(data, from, length);
    }
    count++;
  }
}
