package dev.penstock.internal.codec;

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
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** The type that an argument has by its class alone. */
public final class DefaultTypes {
  private static final Map<Class<?>, Integer> BY_CLASS = new HashMap<>();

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

  private DefaultTypes() {}

  private static void put(int oid, Class<?>... classes) {
    for (Class<?> each : classes) {
      BY_CLASS.put(each, oid);
    }
  }

  /** The OID that goes with a scalar class. For a String, as for any other, it is inferred. */
  public static int ofClass(Class<?> type) {
    return BY_CLASS.getOrDefault(type, Oids.INFERRED);
  }

  public static boolean isScalar(Class<?> type) {
    return type == String.class || BY_CLASS.containsKey(type);
  }
}
