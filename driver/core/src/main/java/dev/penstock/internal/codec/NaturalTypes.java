package dev.penstock.internal.codec;

import dev.penstock.type.BoundedArray;
import dev.penstock.type.Geometry;
import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.SqlArray;
import jdk.incubator.sql2.SqlStruct;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** The types that arguments have by their class, or by a SqlType. */
final class NaturalTypes {
  private static final Map<Class<?>, Integer> BY_CLASS = new HashMap<>();

  /** The numeric types, each of which holds all that the ones before it do. */
  private static final List<Integer> WHOLE = List.of(Oids.INT2, Oids.INT4, Oids.INT8, Oids.NUMERIC);

  private static final List<Integer> FLOATING = List.of(Oids.FLOAT4, Oids.FLOAT8, Oids.NUMERIC);

  /** What NULL has: it goes with any type. */
  private static final int ANY = -1;

  static {
    put(Oids.BOOL, Boolean.class, boolean.class);
    put(Oids.INT2, Short.class, short.class, Byte.class);
    put(Oids.INT4, Integer.class, int.class);
    put(Oids.INT8, Long.class, long.class);
    put(Oids.FLOAT4, Float.class, float.class);
    put(Oids.FLOAT8, Double.class, double.class);
    put(Oids.NUMERIC, BigDecimal.class, BigInteger.class);
    put(Oids.VARCHAR, Character.class, char.class);
    put(Oids.BYTEA, byte[].class);
    put(Oids.DATE, LocalDate.class);
    put(Oids.TIME, LocalTime.class);
    put(Oids.TIMETZ, OffsetTime.class);
    put(Oids.TIMESTAMP, LocalDateTime.class);
    put(Oids.TIMESTAMPTZ, OffsetDateTime.class, Instant.class, ZonedDateTime.class);
    put(Oids.INTERVAL, Duration.class, Period.class, Interval.class);
    put(Oids.UUID, UUID.class);
    put(Oids.INET, Inet.class, InetAddress.class, Inet4Address.class, Inet6Address.class);
    put(Oids.POINT, Geometry.Point.class);
    put(Oids.LINE, Geometry.Line.class);
    put(Oids.LSEG, Geometry.Segment.class);
    put(Oids.BOX, Geometry.Box.class);
    put(Oids.PATH, Geometry.Path.class);
    put(Oids.POLYGON, Geometry.Polygon.class);
    put(Oids.CIRCLE, Geometry.Circle.class);
  }

  private NaturalTypes() {}

  private static void put(int oid, Class<?>... classes) {
    for (Class<?> each : classes) {
      BY_CLASS.put(each, oid);
    }
  }

  /** The OID that goes with a scalar class. For a String, as for any other, it is inferred. */
  static int ofClass(Class<?> type) {
    return BY_CLASS.getOrDefault(type, Oids.INFERRED);
  }

  static boolean isScalar(Class<?> type) {
    return type == String.class || BY_CLASS.containsKey(type);
  }

  /** The OID of the one type that holds all the elements of an array, or else inferred. */
  static int ofElements(Object argument) {
    Object elements = argument instanceof BoundedArray<?> bounded ? bounded.elements() : argument;
    return ArrayArguments.isSequence(elements) ? Math.max(scan(elements, 0), 0) : Oids.INFERRED;
  }

  private static int scan(@Nullable Object value, int depth) {
    if (value == null) {
      return ANY;
    }
    Class<?> declared = value.getClass();
    while (declared.isArray() && declared != byte[].class) {
      declared = declared.componentType();
    }
    int oid = ofClass(declared);
    if (oid != Oids.INFERRED
        || !ArrayArguments.isSequence(value)
        || depth == ArrayValue.MAX_DIMENSIONS
        || value.getClass().isAnnotationPresent(SqlArray.class)) {
      return oid;
    }
    oid = ANY;
    for (Object element :
        value instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) value) {
      oid = wider(oid, scan(element, depth + 1));
      if (oid == Oids.INFERRED) {
        break;
      }
    }
    return oid;
  }

  private static int wider(int one, int other) {
    if (one == other || other == ANY) {
      return one;
    } else if (one == ANY) {
      return other;
    }
    for (List<Integer> family : List.of(WHOLE, FLOATING)) {
      if (family.contains(one) && family.contains(other)) {
        return family.get(Math.max(family.indexOf(one), family.indexOf(other)));
      }
    }
    return isNumber(one) && isNumber(other) ? Oids.NUMERIC : Oids.INFERRED;
  }

  private static boolean isNumber(int oid) {
    return WHOLE.contains(oid) || FLOATING.contains(oid);
  }

  /** The name of the type that a class declares by an annotation, or that of its array. */
  static @Nullable String declaredName(Class<?> type) {
    SqlStruct struct = type.getAnnotation(SqlStruct.class);
    SqlArray array = type.getAnnotation(SqlArray.class);
    if (struct != null || array != null) {
      return struct != null ? struct.sqlTypeName() : array.elementSqlTypeName() + "[]";
    }
    String element = type.isArray() ? declaredName(type.componentType()) : null;
    return element == null || element.endsWith("[]") ? element : element + "[]";
  }

  /** The OID that a hint asks for. It is inferred if the hint leaves the choice to the value. */
  static int ofHint(SqlType hint) {
    if (hint instanceof PgType type) {
      // A custom type's OID may mean something else on the server that the statement goes to.
      return type.settings.builtIn.find(type.oid) != null ? type.oid : Oids.INFERRED;
    }
    if (!(hint instanceof AdbaType adba)) {
      // A SqlType of the vendor "postgresql" may name any built-in type.
      PgType named =
          "postgresql".equals(hint.getVendor())
              ? TypeSettings.DEFAULT.builtIn.find(hint.getName())
              : null;
      if (named == null) {
        throw new Mismatch("that SqlType belongs to another driver; use an AdbaType");
      }
      return named.oid;
    }
    return switch (adba) {
      case BOOLEAN -> Oids.BOOL;
      case BIT -> Oids.BIT;
      case SMALLINT, TINYINT -> Oids.INT2;
      case INTEGER -> Oids.INT4;
      case BIGINT -> Oids.INT8;
      case REAL -> Oids.FLOAT4;
      case DOUBLE, FLOAT -> Oids.FLOAT8;
      case NUMERIC, DECIMAL -> Oids.NUMERIC;
      case VARCHAR, NVARCHAR -> Oids.VARCHAR;
      case LONG_VARCHAR, LONG_NVARCHAR, CLOB, NCLOB -> Oids.TEXT;
      case CHAR, NCHAR -> Oids.BPCHAR;
      case VARBINARY, BINARY, LONG_VARBINARY, BLOB -> Oids.BYTEA;
      case DATE -> Oids.DATE;
      case TIME -> Oids.TIME;
      case TIMESTAMP -> Oids.TIMESTAMP;
      case TIME_WITH_TIME_ZONE -> Oids.TIMETZ;
      case TIMESTAMP_WITH_TIME_ZONE -> Oids.TIMESTAMPTZ;
      case SQLXML -> Oids.XML;
      case REF_CURSOR -> Oids.REFCURSOR;
      case ROWID -> Oids.TID;
      case ARRAY, STRUCT, OTHER, JAVA_OBJECT, DISTINCT, NULL -> Oids.INFERRED;
      case REF, DATALINK -> throw new Mismatch("PostgreSQL has no such type");
    };
  }
}
