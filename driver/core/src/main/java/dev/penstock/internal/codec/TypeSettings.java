package dev.penstock.internal.codec;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.type.JacksonJson;
import dev.penstock.type.JsonCodec;
import dev.penstock.type.TypeCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How values travel and what they map to. Immutable, and equal where all its options are. */
public final class TypeSettings {
  /** Jackson if it is present, and each type in its best format. */
  public static final TypeSettings DEFAULT =
      new TypeSettings(new Options(Set.of(), Set.of(), null, List.of()));

  private record Options(
      Set<Integer> binary, Set<Integer> text, @Nullable JsonCodec json, List<TypeCodec<?>> codecs) {
    // The first call of a record's own equals would slow a JVM's first query.
    boolean isDefault() {
      return binary.isEmpty() && text.isEmpty() && json == null && codecs.isEmpty();
    }
  }

  /** Loads Jackson only when a value needs it. */
  private static final class DefaultJson {
    static final Optional<JsonCodec> FOUND = JacksonJson.find();
  }

  public final BuiltInTypes builtIn;
  private final Options options;
  private final boolean hasCodecs;
  private final boolean rawBinary;

  /** The classes that have a type of their own, and one of the application's codecs as well. */
  private final List<Class<?>> builtInClassesWithCodec = new ArrayList<>();

  private TypeSettings(Options options) {
    this.options = options;
    hasCodecs = !options.codecs().isEmpty();
    for (TypeCodec<?> codec : options.codecs()) {
      if (DefaultTypes.ofClass(codec.javaType()) != Oids.INFERRED) {
        builtInClassesWithCodec.add(codec.javaType());
      }
    }
    builtIn = new BuiltInTypes(this);
    rawBinary = options.binary().stream().anyMatch(oid -> builtIn.find(oid) == null);
  }

  /**
   * The lists hold type names or OIDs, between commas. A null JSON codec means Jackson, if present.
   *
   * @throws IllegalArgumentException for an unknown name, or a type that is in both lists
   */
  public static TypeSettings of(
      String binaryEnable,
      String binaryDisable,
      @Nullable JsonCodec json,
      List<TypeCodec<?>> codecs) {
    Set<Integer> binary = BinaryTransferOption.parse("binaryTransferEnable", binaryEnable);
    Set<Integer> text = BinaryTransferOption.parse("binaryTransferDisable", binaryDisable);
    for (int oid : binary) {
      if (text.contains(oid)) {
        throw new IllegalArgumentException(
            "Both binaryTransferEnable and binaryTransferDisable list %s. Take it out of one."
                .formatted(DEFAULT.builtIn.get(oid)));
      }
    }
    Options options = new Options(binary, text, json, List.copyOf(codecs));
    return options.isDefault() ? DEFAULT : new TypeSettings(options);
  }

  /**
   * Whether binaryTransferEnable names a custom type. The driver cannot derive its bytes from its
   * text, so a statement must then be described before it first runs.
   */
  public boolean hasRawBinary() {
    return rawBinary;
  }

  public boolean prefersBinary(int oid, boolean byDefault) {
    return options.binary().contains(oid) || (byDefault && !options.text().contains(oid));
  }

  public JsonCodec json() {
    JsonCodec json = options.json();
    return json != null
        ? json
        : DefaultJson.FOUND.orElseThrow(
            () ->
                new ConversionException(
                    "that needs a JSON mapper, and there is none",
                    "Add Jackson, give the builder a JsonCodec, or use a String of JSON text"));
  }

  public boolean hasCodecs() {
    return hasCodecs;
  }

  public boolean hasCodecForBuiltInClass() {
    return !builtInClassesWithCodec.isEmpty();
  }

  /** Whether a value that has a type by its class may instead be meant for a codec's type. */
  public boolean hasCodecForBuiltIn(Object value) {
    return hasCodecForBuiltInClass()
        && builtInClassesWithCodec.stream().anyMatch(type -> type.isInstance(value));
  }

  public boolean hasCodecFor(Class<?> type) {
    return hasCodecs
        && codecs().stream().anyMatch(codec -> codec.javaType().isAssignableFrom(type));
  }

  public List<TypeCodec<?>> codecs() {
    return options.codecs();
  }

  public Stream<TypeCodec<?>> codecsFor(PgType.Id id) {
    return codecs().stream()
        .filter(
            codec ->
                codec.typeName().equals(id.name())
                    || codec.typeName().equals(id.schema() + "." + id.name()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof TypeSettings that && options.equals(that.options));
  }

  @Override
  public int hashCode() {
    return options.hashCode();
  }
}
