package dev.penstock.internal.codec;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An array of any type. In binary it is the number of dimensions, whether there are NULLs and the
 * element type, then a length and a lower bound for each dimension, then the elements.
 */
public final class ArrayCodec extends ContainerCodec<ArrayValue> {
  public final PgType element;
  final char delimiter;
  public final @Nullable Primitive primitive;

  public ArrayCodec(PgType element, char delimiter) {
    super(List.of(element));
    this.element = element;
    this.delimiter = delimiter;
    this.primitive = Primitive.of(element);
  }

  @Override
  public ArrayValue decodeBinary(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    int dimensions = in.int32();
    in.skip(4);
    if (in.int32() != element.oid || dimensions < 0 || dimensions > ArrayValue.MAX_DIMENSIONS) {
      throw ConversionException.malformed();
    }
    int[] lengths = new int[dimensions];
    int[] lowerBounds = new int[dimensions];
    int count = dimensions == 0 ? 0 : 1;
    for (int i = 0; i < dimensions; i++) {
      lengths[i] = in.count();
      lowerBounds[i] = in.int32();
      count = Math.multiplyExact(count, lengths[i]);
    }
    if (count > in.remaining() / 4) {
      throw ConversionException.malformed();
    } else if (primitive != null && count > 0 && in.remaining() == count * (4L + primitive.width)) {
      return new ArrayValue(lengths, lowerBounds, primitive.decode(data, in.position(), count));
    }
    @Nullable Object[] elements = new Object[count];
    for (int i = 0; i < count; i++) {
      elements[i] = in.value(element.codec);
    }
    in.expectEnd();
    return count == 0 ? ArrayValue.EMPTY : new ArrayValue(lengths, lowerBounds, elements);
  }

  @Override
  public ArrayValue decodeText(byte[] data, int at, int length) {
    return new ArrayParser(this, data, at, length).parse();
  }

  @Override
  public String format(ArrayValue value) {
    if (value.lengths.length == 0) {
      return "{}";
    }
    StringBuilder text = new StringBuilder();
    if (value.hasOwnBounds()) {
      for (int i = 0; i < value.lengths.length; i++) {
        int lower = value.lowerBounds[i];
        text.append('[').append(lower).append(':').append(lower + value.lengths[i] - 1).append(']');
      }
      text.append('=');
    }
    format(value, 0, 0, text);
    return text.toString();
  }

  private void format(ArrayValue value, int dimension, int first, StringBuilder text) {
    for (int i = 0; i < value.lengths[dimension]; i++) {
      text.append(i == 0 ? '{' : delimiter);
      if (dimension + 1 < value.lengths.length) {
        format(value, dimension + 1, first + i * value.stride(dimension), text);
      } else {
        text.append(formatElement(ArrayValue.get(value.elements, first + i)));
      }
    }
    text.append('}');
  }

  private String formatElement(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    String text = element.format(value);
    return needsQuotes(text, "{}" + delimiter) || text.equalsIgnoreCase("NULL")
        ? '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
        : text;
  }

  @Override
  public void encode(ArrayValue value, WireBuffer out) {
    boolean hasNulls = value.elements instanceof Object[] all && Arrays.asList(all).contains(null);
    out.int32(value.lengths.length).int32(hasNulls ? 1 : 0).int32(element.oid);
    for (int i = 0; i < value.lengths.length; i++) {
      out.int32(value.lengths[i]).int32(value.lowerBounds[i]);
    }
    if (value.elements instanceof Object[] elements) {
      for (Object each : elements) {
        element.write(each, true, out);
      }
    } else {
      Objects.requireNonNull(primitive).encode(value.elements, out);
    }
  }
}
