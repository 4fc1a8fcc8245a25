package dev.penstock.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.Json;
import dev.penstock.type.TypeCodec;
import java.time.DateTimeException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL type as one {@link TypeSettings} has it. Immutable. Its values are those of its
 * codec, which {@link Converters} turns into the application's classes and {@link #accept} makes of
 * them.
 */
public final class PgType implements SqlType {
  /** Text that the application gave for a type that is not text, and the server is to read. */
  private record Literal(String text) {}

  final int oid;
  final Codec<?> codec;
  final TypeSettings settings;

  /** Whether a parameter or column of this type travels in binary, where there is a choice. */
  final boolean prefersBinary;

  /** The application's codecs for this type, then those for the type under a domain. */
  final List<TypeCodec<?>> userCodecs;

  /** False for a stand-in, which has an OID and nothing else. */
  final boolean isKnown;

  private final String name;
  private final Class<?> javaType;
  private final @Nullable AdbaType adbaType;
  private final @Nullable PgType base;

  /** The name of a type, and its schema, which is empty if the type is unknown. */
  record Id(int oid, String schema, String name) {}

  PgType(
      Id id,
      Codec<?> codec,
      Class<?> javaType,
      @Nullable AdbaType adbaType,
      TypeSettings settings) {
    this(id, codec, javaType, adbaType, settings, null);
  }

  private PgType(
      Id id,
      Codec<?> codec,
      Class<?> javaType,
      @Nullable AdbaType adbaType,
      TypeSettings settings,
      @Nullable PgType base) {
    this.oid = id.oid();
    this.name = id.name();
    this.isKnown = !id.schema().isEmpty();
    this.codec = codec;
    this.javaType = javaType;
    this.adbaType = adbaType;
    this.settings = settings;
    this.base = base;
    prefersBinary =
        codec.hasBinary()
            && settings.prefersBinary(oid, base == null ? codec.isBinary() : base.prefersBinary);
    userCodecs =
        Stream.concat(settings.codecsFor(id), base == null ? Stream.of() : base.userCodecs.stream())
            .toList();
  }

  /** A type that is known by nothing but its text. */
  static PgType opaque(Id id, TypeSettings settings) {
    return new PgType(id, TextCodec.OPAQUE, String.class, null, settings);
  }

  PgType domain(Id id) {
    return new PgType(id, codec, javaType, adbaType, settings, this);
  }

  PgType array(Id id, char delimiter) {
    return new PgType(
        id, new ArrayCodec(this, delimiter), javaType.arrayType(), AdbaType.ARRAY, settings);
  }

  /** The OID of this type, or of the one that a domain is built on. */
  int baseOid() {
    return base == null ? oid : base.baseOid();
  }

  /** This type and all that it is made of, at any depth. */
  Stream<PgType> withParts() {
    return Stream.concat(Stream.of(this), codec.parts().stream().flatMap(PgType::withParts));
  }

  /** ADBA's name for the type where it has one. */
  SqlType sqlType() {
    return adbaType != null ? adbaType : this;
  }

  @SuppressWarnings("unchecked") // a codec is only ever handed values that it made
  Codec<Object> valueCodec() {
    return (Codec<Object>) codec;
  }

  Object decode(byte[] data, int at, int length, boolean binary) {
    try {
      return binary ? codec.decodeBinary(data, at, length) : codec.decodeText(data, at, length);
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ArithmeticException
        | DateTimeException e) {
      // The cause is left out because its message quotes the value.
      throw Mismatch.malformed();
    }
  }

  Object decode(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return decode(bytes, 0, bytes.length, false);
  }

  /** Turns any argument, frozen or not, into a value of this type. Null is NULL. */
  @Nullable Object accept(@Nullable Object argument) {
    if (argument == null) {
      return null;
    } else if (argument instanceof Optional<?> optional) {
      return accept(optional.orElse(null));
    }
    String text = settings.hasCodecs() ? UserCodecs.format(this, argument) : null;
    if (text == null && argument instanceof CharSequence chars) {
      text = chars.toString();
    } else if (text == null && Frozen.classOf(argument) == Json.class) {
      text = JsonText.of(argument, settings);
    }
    if (text != null) {
      String checked = TextCodec.checked(text);
      return codec instanceof TextCodec ? checked : new Literal(checked);
    }
    return codec instanceof JsonTextCodec
        ? JsonText.of(argument, settings)
        : codec.accept(Frozen.open(argument));
  }

  String format(Object value) {
    return value instanceof Literal literal ? literal.text() : valueCodec().format(value);
  }

  /**
   * Writes a value's length and bytes.
   *
   * @throws Mismatch in binary, for text that only the server can read
   */
  void write(@Nullable Object value, boolean binary, WireBuffer out) {
    if (value == null) {
      out.int32(-1);
      return;
    }
    int mark = out.reserveLength();
    if (!binary) {
      out.utf8(format(value));
    } else if (value instanceof Literal literal) {
      valueCodec().encode(PlainText.parse(this, literal.text()), out);
    } else {
      valueCodec().encode(value, out);
    }
    out.endValue(mark);
  }

  @Override
  public String getName() {
    return codec instanceof ArrayCodec array && base == null
        ? array.element.getName() + "[]"
        : name;
  }

  @Override
  public String getVendor() {
    return "dev.penstock";
  }

  @Override
  public Class<?> getJavaType() {
    return javaType;
  }

  @Override
  public String toString() {
    return getName();
  }
}
