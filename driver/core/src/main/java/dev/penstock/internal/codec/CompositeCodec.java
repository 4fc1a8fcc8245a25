package dev.penstock.internal.codec;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.ValueReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A composite type or a table's row type, held as its attributes' values in order. In binary it is
 * a count, then a type and a value for each.
 */
public final class CompositeCodec extends ContainerCodec<@Nullable Object[]> {
  /** The OID of the relation that holds its attributes in pg_attribute. */
  public final int relation;

  public final List<String> names;

  public CompositeCodec(int relation, List<String> names, List<PgType> types) {
    super(types);
    this.relation = relation;
    this.names = names;
  }

  private static ConversionException changed() {
    return new ConversionException(
        "the type's attributes have just changed", "Run the statement again");
  }

  /** Reads the fields of a composite's text, however many there are. */
  public static List<@Nullable Object> readFields(ValueReader in, IntFunction<PgType> types) {
    List<@Nullable Object> fields = new ArrayList<>();
    in.expect('(');
    do {
      fields.add(in.field(types.apply(fields.size()).codec, ')'));
    } while (in.take(','));
    in.expect(')');
    in.expectEnd();
    return fields;
  }

  @Override
  public @Nullable Object[] decodeBinary(byte[] data, int at, int length) {
    ValueReader in = new ValueReader(data, at, length);
    if (in.count() != names.size()) {
      throw changed();
    }
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < values.length; i++) {
      if (in.int32() != part(i).oid) {
        throw changed();
      }
      values[i] = in.value(part(i).codec);
    }
    in.expectEnd();
    return values;
  }

  @Override
  public @Nullable Object[] decodeText(byte[] data, int at, int length) {
    if (names.isEmpty() && length == "()".length()) {
      return new Object[0];
    }
    List<@Nullable Object> fields = readFields(new ValueReader(data, at, length), this::part);
    if (fields.size() != names.size()) {
      throw changed();
    }
    return fields.toArray();
  }

  private PgType part(int index) {
    if (index >= names.size()) {
      throw changed();
    }
    return parts().get(index);
  }

  @Override
  public String format(@Nullable Object[] values) {
    StringJoiner text = new StringJoiner(",", "(", ")");
    for (int i = 0; i < values.length; i++) {
      text.add(formatField(part(i), values[i], "(),"));
    }
    return text.toString();
  }

  @Override
  public void encode(@Nullable Object[] values, WireBuffer out) {
    out.int32(values.length);
    for (int i = 0; i < values.length; i++) {
      part(i).write(values[i], true, out.int32(part(i).oid));
    }
  }
}
