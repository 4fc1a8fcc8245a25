package dev.penstock.internal.catalogue;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.codec.ArrayValue;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.number.MoneyFormat;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.ProtocolViolation;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link TypeLookup} learns of one type.
 *
 * @param kind its typtype
 * @param binaryFunctions the C names of the functions that send and receive it
 * @param inner the type of its elements, its bounds or its ranges, or that of a domain's values
 * @param askedAs the names in the query that mean it
 * @param labelsMayLag whether it is an enum that was read under a transaction's snapshot. It is
 *     false if that transaction has changed a label, as {@link EnumLabelsQuery} could then fail
 * @param money for the type money, its format on this connection
 */
record TypeRow(
    PgType.Id id,
    char kind,
    char delimiter,
    int relation,
    List<String> binaryFunctions,
    List<String> attributeNames,
    List<Integer> attributeTypes,
    List<String> labels,
    int inner,
    List<String> askedAs,
    boolean labelsMayLag,
    @Nullable MoneyFormat money) {

  static TypeRow read(MessageReader in) {
    in.uint16();
    try {
      return new TypeRow(
          new PgType.Id(Oids.parse(text(in)), text(in), text(in)),
          text(in).charAt(0),
          (text(in) + ",").charAt(0),
          Oids.parse(text(in)),
          texts(in),
          texts(in),
          texts(in).stream().map(Oids::parse).toList(),
          texts(in),
          Oids.parse(text(in)),
          texts(in),
          text(in).equals("t"),
          money(text(in)));
    } catch (ConversionException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw malformed();
    }
  }

  /** The same enum, with the labels in a DataRow's next column. */
  TypeRow withLabels(MessageReader in) {
    try {
      return new TypeRow(
          id,
          kind,
          delimiter,
          relation,
          binaryFunctions,
          attributeNames,
          attributeTypes,
          texts(in),
          inner,
          askedAs,
          false,
          money);
    } catch (ConversionException e) {
      throw malformed();
    }
  }

  private static @Nullable MoneyFormat money(String sample) {
    return sample.isEmpty() ? null : new MoneyFormat(sample);
  }

  private static ProtocolViolation malformed() {
    return new ProtocolViolation("a malformed row of its catalogue");
  }

  private static String text(MessageReader in) {
    int length = Math.max(in.int32(), 0);
    return new String(in.array(), in.skip(length), length, UTF_8);
  }

  private static List<String> texts(MessageReader in) {
    ArrayValue array =
        (ArrayValue) TypeSettings.DEFAULT.builtIn.arrayOf(Oids.TEXT).decode(text(in));
    return Stream.of((Object[]) array.elements).map(String::valueOf).toList();
  }
}
