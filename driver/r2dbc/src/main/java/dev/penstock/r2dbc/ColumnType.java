package dev.penstock.r2dbc;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.string.HstoreCodec;
import dev.penstock.internal.codec.string.JsonTextCodec;
import dev.penstock.internal.mapping.ResultColumn;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Map;
import java.util.Set;

/**
 * A column's type, with any domain resolved to its base type.
 *
 * @param element the type itself, or that of an array's elements
 */
record ColumnType(PgType element, boolean isArray) {
  private static final int INET = 869;
  private static final Set<Integer> RANGES_OF_TIMESTAMPTZ = Set.of(3910, 4534);

  static ColumnType of(ResultColumn column) {
    return column.type.codec instanceof ArrayCodec array
        ? new ColumnType(array.element, true)
        : new ColumnType(column.type, false);
  }

  int oid() {
    return element.baseOid();
  }

  boolean isJson() {
    return element.codec instanceof JsonTextCodec;
  }

  boolean isInet() {
    return oid() == INET;
  }

  boolean isNumber() {
    return Number.class.isAssignableFrom(element.getJavaType());
  }

  /** Whether its text depends on the session's zone. */
  boolean showsZone() {
    return oid() == Oids.TIMESTAMPTZ || RANGES_OF_TIMESTAMPTZ.contains(oid());
  }

  /** The class of the value, or of each element, when none is asked for: r2dbc-postgresql's. */
  Class<?> elementClass() {
    if (element.getJavaType() == byte[].class) {
      return ByteBuffer.class;
    } else if (element.codec instanceof HstoreCodec) {
      return Map.class;
    }
    return switch (oid()) {
      case INET -> InetAddress.class;
      case Oids.OID -> Integer.class;
      case Oids.TIMESTAMPTZ -> isArray ? Instant.class : OffsetDateTime.class;
      default -> element.getJavaType();
    };
  }

  Class<?> javaType() {
    return isArray ? elementClass().arrayType() : elementClass();
  }
}
