package dev.penstock.internal.codec;

import dev.penstock.internal.wire.WireBuffer;
import java.math.BigDecimal;
import java.math.BigInteger;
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
import java.util.Locale;
import java.util.Map;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** The types that the driver knows, and how OIDs, Java classes and SqlTypes choose among them. */
@SuppressWarnings("ImmutableEnumChecker") // codecs hold no state
enum PgType implements SqlType {
  BOOL(16, 1000, Boolean.class, new BooleanCodec(), AdbaType.BOOLEAN),
  BIT(1560, 1561, String.class, new TextCodec.Bits(), AdbaType.BIT),
  INT2(21, 1005, Short.class, IntegerCodec.INT2, AdbaType.SMALLINT),
  INT4(23, 1007, Integer.class, IntegerCodec.INT4, AdbaType.INTEGER),
  INT8(20, 1016, Long.class, IntegerCodec.INT8, AdbaType.BIGINT),
  OID(26, 1028, Long.class, IntegerCodec.OID, AdbaType.BIGINT),
  FLOAT4(700, 1021, Float.class, FloatCodec.FLOAT4, AdbaType.REAL),
  FLOAT8(701, 1022, Double.class, FloatCodec.FLOAT8, AdbaType.DOUBLE),
  NUMERIC(1700, 1231, BigDecimal.class, new NumericCodec(), AdbaType.NUMERIC),
  VARCHAR(1043, 1015, AdbaType.VARCHAR),
  NAME(19, 1003, AdbaType.VARCHAR),
  TEXT(25, 1009, AdbaType.LONG_VARCHAR),
  BPCHAR(1042, 1014, AdbaType.CHAR),
  BYTEA(17, 1001, byte[].class, new ByteaCodec(), AdbaType.VARBINARY),
  DATE(1082, 1182, LocalDate.class, new DateCodec(), AdbaType.DATE),
  TIME(1083, 1183, LocalTime.class, new TimeCodec(), AdbaType.TIME),
  TIMETZ(1266, 1270, OffsetTime.class, new TimeTzCodec(), AdbaType.TIME_WITH_TIME_ZONE),
  TIMESTAMP(1114, 1115, LocalDateTime.class, new TimestampCodec(), AdbaType.TIMESTAMP),
  TIMESTAMPTZ(
      1184, 1185, OffsetDateTime.class, new TimestampTzCodec(), AdbaType.TIMESTAMP_WITH_TIME_ZONE),
  INTERVAL(1186, 1187, Duration.class, new IntervalCodec(), null),
  UUID(2950, 2951, java.util.UUID.class, new UuidCodec(), null),
  XML(142, 143, AdbaType.SQLXML),
  REFCURSOR(1790, 2201, AdbaType.REF_CURSOR),
  TID(27, 1010, AdbaType.ROWID),
  RECORD(2249, 2287, AdbaType.STRUCT),
  JSON(114, 199, null),
  JSONB(3802, 3807, null),

  /** An array of any type above. It can be read as its text. */
  ARRAY(0, 0, Object[].class, new TextCodec(), AdbaType.ARRAY),

  /** Any other type. A parameter's is left for the server to infer. */
  OTHER(0, 0, null);

  private static final Map<Integer, PgType> BY_OID = new HashMap<>();
  private static final Map<Class<?>, PgType> BY_CLASS = new HashMap<>();

  static {
    for (PgType type : values()) {
      BY_OID.put(type.oid, type);
      BY_OID.put(type.arrayOid, ARRAY);
      BY_CLASS.putIfAbsent(type.javaType, type);
    }
    BY_CLASS.remove(Object[].class);
    BY_CLASS.putAll(
        Map.of(
            String.class, OTHER,
            Character.class, VARCHAR,
            Byte.class, INT2,
            BigInteger.class, NUMERIC,
            Instant.class, TIMESTAMPTZ,
            ZonedDateTime.class, TIMESTAMPTZ,
            Period.class, INTERVAL));
  }

  final int oid;
  final Codec<Object> codec;
  private final int arrayOid;
  private final Class<?> javaType;
  private final @Nullable AdbaType adbaType;

  PgType(int oid, int arrayOid, @Nullable AdbaType adbaType) {
    this(oid, arrayOid, String.class, new TextCodec(), adbaType);
  }

  @SuppressWarnings("unchecked") // a codec is only ever handed values that it made
  PgType(int oid, int arrayOid, Class<?> javaType, Codec<?> codec, @Nullable AdbaType adbaType) {
    this.oid = oid;
    this.arrayOid = arrayOid;
    this.javaType = javaType;
    this.codec = (Codec<Object>) codec;
    this.adbaType = adbaType;
  }

  static PgType ofOid(int oid) {
    return BY_OID.getOrDefault(oid, OTHER);
  }

  static PgType ofValue(@Nullable Object value) {
    PgType type =
        value == null || value instanceof CharSequence ? OTHER : BY_CLASS.get(value.getClass());
    if (type == null) {
      throw new Mismatch("no PostgreSQL type goes with that class; pass its text as a String");
    }
    return type;
  }

  static PgType ofParameter(@Nullable Object value, @Nullable SqlType hint) {
    if (hint == null) {
      return ofValue(value);
    } else if (hint instanceof PgType type) {
      return type;
    } else if (!(hint instanceof AdbaType adba)) {
      throw new Mismatch("that SqlType belongs to another driver; use an AdbaType");
    } else {
      return switch (adba) {
        case BOOLEAN -> BOOL;
        case BIT -> BIT;
        case SMALLINT, TINYINT -> INT2;
        case INTEGER -> INT4;
        case BIGINT -> INT8;
        case REAL -> FLOAT4;
        case DOUBLE, FLOAT -> FLOAT8;
        case NUMERIC, DECIMAL -> NUMERIC;
        case VARCHAR, NVARCHAR -> VARCHAR;
        case LONG_VARCHAR, LONG_NVARCHAR, CLOB, NCLOB -> TEXT;
        case CHAR, NCHAR -> BPCHAR;
        case VARBINARY, BINARY, LONG_VARBINARY, BLOB -> BYTEA;
        case DATE -> DATE;
        case TIME -> TIME;
        case TIMESTAMP -> TIMESTAMP;
        case TIME_WITH_TIME_ZONE -> TIMETZ;
        case TIMESTAMP_WITH_TIME_ZONE -> TIMESTAMPTZ;
        case SQLXML -> XML;
        case REF_CURSOR -> REFCURSOR;
        case ROWID -> TID;
        case ARRAY, STRUCT -> OTHER;
        case OTHER, JAVA_OBJECT, DISTINCT, NULL -> ofValue(value);
        case REF, DATALINK -> throw new Mismatch("PostgreSQL has no such type");
      };
    }
  }

  /** ADBA's name for the type where it has one. */
  SqlType sqlType() {
    return adbaType != null ? adbaType : this;
  }

  String textOf(Object argument) {
    return codec.format(codec.accept(argument));
  }

  /** Writes a parameter's length and bytes. */
  void write(@Nullable Object value, WireBuffer out) {
    if (value == null) {
      out.int32(-1);
    } else {
      int mark = out.reserveLength();
      codec.encode(value, out);
      out.endValue(mark);
    }
  }

  @Override
  public String getName() {
    return name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String getVendor() {
    return "dev.penstock";
  }

  @Override
  public Class<?> getJavaType() {
    return javaType;
  }
}
