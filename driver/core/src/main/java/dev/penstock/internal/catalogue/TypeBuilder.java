package dev.penstock.internal.catalogue;

import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.MultirangeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.RangeCodec;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.number.MoneyCodec;
import dev.penstock.internal.codec.string.EnumCodec;
import dev.penstock.internal.codec.string.HstoreCodec;
import dev.penstock.internal.codec.string.RawBinaryCodec;
import dev.penstock.internal.codec.string.TextCodec;
import dev.penstock.internal.codec.vector.VectorCodec;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.incubator.sql2.AdbaType;

/** Builds a PgType for each row of a lookup, after the types of its elements or attributes. */
final class TypeBuilder {
  /** A type below this depth is left as text, which keeps every codec's recursion in bounds. */
  private static final int DEEPEST = 100;

  private final Map<Integer, TypeRow> rows;
  private final TypeSettings settings;
  private final Map<Integer, PgType> built = new HashMap<>();

  private TypeBuilder(Map<Integer, TypeRow> rows, TypeSettings settings) {
    this.rows = rows;
    this.settings = settings;
  }

  /** The types that are not built in, and money, by OID. */
  static Map<Integer, PgType> build(Map<Integer, TypeRow> rows, TypeSettings settings) {
    TypeBuilder builder = new TypeBuilder(rows, settings);
    rows.keySet().forEach(oid -> builder.type(oid, 0));
    return builder.built;
  }

  private PgType type(int oid, int depth) {
    TypeRow row = rows.get(oid);
    if (row == null || (settings.builtIn.find(oid) != null && !Oids.isMoney(oid))) {
      return settings.builtIn.get(oid);
    }
    PgType type = built.get(oid);
    if (type == null) {
      type = depth < DEEPEST ? create(row, depth + 1) : PgType.opaque(row.id(), settings);
      built.put(oid, type);
    }
    return type;
  }

  private PgType create(TypeRow row, int depth) {
    PgType inner = type(row.inner(), depth);
    List<String> functions = row.binaryFunctions();
    if (row.money() != null) {
      return new PgType(row.id(), new MoneyCodec(row.money()), BigDecimal.class, null, settings);
    } else if (row.kind() == 'd') {
      return inner.domain(row.id());
    } else if (row.kind() == 'c' && row.attributeNames().size() == row.attributeTypes().size()) {
      List<PgType> types = row.attributeTypes().stream().map(oid -> type(oid, depth)).toList();
      CompositeCodec codec = new CompositeCodec(row.relation(), row.attributeNames(), types);
      return new PgType(row.id(), codec, String.class, AdbaType.STRUCT, settings);
    } else if (row.kind() == 'e') {
      return readAsString(row, new EnumCodec(row.labels()));
    } else if (row.kind() == 'r') {
      return readAsString(row, new RangeCodec(inner));
    } else if (row.kind() == 'm' && inner.codec instanceof RangeCodec) {
      return readAsString(row, new MultirangeCodec(inner));
    } else if (functions.contains("array_send")) {
      return inner.array(row.id(), row.delimiter());
    } else if (functions.contains("hstore_send")) {
      return readAsString(row, new HstoreCodec());
    } else if (functions.containsAll(List.of("textsend", "textrecv"))) {
      return readAsString(row, TextCodec.CHARACTERS);
    } else if (!functions.isEmpty()
        && settings.prefersBinary(row.id().oid(), false)
        && settings.codecsFor(row.id()).findAny().isEmpty()) {
      return new PgType(row.id(), new RawBinaryCodec(), byte[].class, null, settings);
    }
    // A TypeCodec works on text, which the server prints faster than the driver could.
    VectorCodec<?> vector =
        settings.codecsFor(row.id()).findAny().isEmpty() ? VectorCodec.find(functions) : null;
    return vector != null ? readAsString(row, vector) : PgType.opaque(row.id(), settings);
  }

  private PgType readAsString(TypeRow row, Codec<?> codec) {
    return new PgType(row.id(), codec, String.class, null, settings);
  }
}
