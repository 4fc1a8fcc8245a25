package dev.penstock.internal.codec;

import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.NullForMissingAttributes;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A composite type or a table's row type, held as its attributes' values in order. In binary it is
 * a count, then a type and a value for each.
 */
final class CompositeCodec extends ContainerCodec<@Nullable Object[]> {
  /** The OID of the relation that holds its attributes in pg_attribute. */
  final int relation;

  final List<String> names;

  /** For each Java class that was sent, the attribute that each of its members fills. */
  private final Map<Struct, int[]> places = new ConcurrentHashMap<>();

  CompositeCodec(int relation, List<String> names, List<PgType> types) {
    super(types);
    this.relation = relation;
    this.names = names;
  }

  private static Mismatch changed() {
    return new Mismatch("the type's attributes have just changed; run the statement again");
  }

  /** Reads the fields of a composite's text, however many there are. */
  static List<@Nullable Object> readFields(Cursor in, IntFunction<PgType> types) {
    List<@Nullable Object> fields = new ArrayList<>();
    in.expect('(');
    do {
      fields.add(in.field(types.apply(fields.size()), ')'));
    } while (in.take(','));
    in.expect(')');
    in.expectEnd();
    return fields;
  }

  @Override
  public @Nullable Object[] decodeBinary(byte[] data, int at, int length) {
    Cursor in = new Cursor(data, at, length);
    if (in.count() != names.size()) {
      throw changed();
    }
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < values.length; i++) {
      if (in.int32() != part(i).oid) {
        throw changed();
      }
      values[i] = in.value(part(i));
    }
    in.expectEnd();
    return values;
  }

  @Override
  public @Nullable Object[] decodeText(byte[] data, int at, int length) {
    if (names.isEmpty() && length == "()".length()) {
      return new Object[0];
    }
    List<@Nullable Object> fields = readFields(new Cursor(data, at, length), this::part);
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
  public @Nullable Object[] accept(Object argument) {
    Class<?> javaType = Frozen.classOf(argument);
    if (!Struct.isStruct(javaType)) {
      throw new Mismatch("it takes a record, or a class with @SqlStruct");
    }
    Struct struct = Struct.of(javaType);
    int[] attributes = places.computeIfAbsent(struct, this::placesToFill);
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < attributes.length; i++) {
      try {
        values[attributes[i]] = part(attributes[i]).accept(struct.get(argument, i));
      } catch (Mismatch e) {
        throw e.inside(struct.describe(i));
      }
    }
    return values;
  }

  private int[] placesToFill(Struct struct) {
    int[] attributes = placesOf(struct);
    List<String> missing = new ArrayList<>(names);
    Arrays.stream(attributes).mapToObj(names::get).forEach(missing::remove);
    if (!missing.isEmpty() && !struct.type.isAnnotationPresent(NullForMissingAttributes.class)) {
      throw new Mismatch(
          ("%s has no component for %s, which would be erased; add what it lacks, or annotate it"
                  + " with @NullForMissingAttributes to send NULL")
              .formatted(struct.type.getSimpleName(), String.join(", ", missing)));
    }
    return attributes;
  }

  private int[] placesOf(Struct struct) {
    return struct.placesIn(names, "attribute", "the type has");
  }

  /** Reads a value as a record or a {@code SqlStruct} class, by the attributes' names. */
  Converter reader(Type target) {
    Struct struct = Struct.of(JavaTypes.raw(target));
    int[] attributes = placesOf(struct);
    Converter members = struct.reader(target, i -> part(attributes[i]));
    return value ->
        members.convert(Arrays.stream(attributes).mapToObj(i -> ((Object[]) value)[i]).toArray());
  }

  @Override
  public void encode(@Nullable Object[] values, WireBuffer out) {
    out.int32(values.length);
    for (int i = 0; i < values.length; i++) {
      part(i).write(values[i], true, out.int32(part(i).oid));
    }
  }
}
