package org.postgresql.adba.communication.packets.parts;

import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import jdk.incubator.sql2.SqlType;
import org.postgresql.adba.pgdatatypes.Box;
import org.postgresql.adba.pgdatatypes.Circle;
import org.postgresql.adba.pgdatatypes.IntegerRange;
import org.postgresql.adba.pgdatatypes.Line;
import org.postgresql.adba.pgdatatypes.LineSegment;
import org.postgresql.adba.pgdatatypes.LocalDateRange;
import org.postgresql.adba.pgdatatypes.LocalDateTimeRange;
import org.postgresql.adba.pgdatatypes.LongRange;
import org.postgresql.adba.pgdatatypes.NumericRange;
import org.postgresql.adba.pgdatatypes.OffsetDateTimeRange;
import org.postgresql.adba.pgdatatypes.Path;
import org.postgresql.adba.pgdatatypes.Point;
import org.postgresql.adba.pgdatatypes.Polygon;

/**
 * The types that a parameter can be sent as. Those that name no type of PostgreSQL's, such as OTHER
 * and ARRAY, leave the choice to the value's class and the server.
 */
public enum PgAdbaType implements SqlType {
  BIT("bit", Boolean.class),
  BIT_ARRAY("bit[]", Boolean[].class),
  TINYINT("int2", Short.class),
  SMALLINT("int2", Short.class),
  INTEGER("int4", Integer.class),
  BIGINT("int8", Long.class),
  FLOAT("float4", Float.class),
  FLOAT_ARRAY("float4[]", Float[].class),
  DOUBLE_ARRAY("float8[]", Double[].class),
  REAL("float4", Float.class),
  DOUBLE("float8", Double.class),
  NUMERIC("numeric", BigDecimal.class),
  NUMERIC_ARRAY("numeric[]", BigDecimal[].class),
  DECIMAL("numeric", BigDecimal.class),
  CHAR("bpchar", String.class),
  VARCHAR("varchar", String.class),
  UUID("uuid", java.util.UUID.class),
  UUID_ARRAY("uuid[]", java.util.UUID[].class),
  LONGVARCHAR("text", String.class),
  DATE("date", LocalDate.class),
  DATE_ARRAY("date[]", LocalDate[].class),
  TIME("time", LocalTime.class),
  TIME_ARRAY("time[]", LocalTime[].class),
  TIMESTAMP("timestamp", LocalDateTime.class),
  TIMESTAMP_ARRAY("timestamp[]", LocalDateTime[].class),
  BINARY("bytea", byte[].class),
  VARBINARY("bytea", byte[].class),
  LONGVARBINARY("bytea", byte[].class),
  NULL,
  OTHER,
  JAVA_OBJECT,
  DISTINCT,
  STRUCT,
  ARRAY,
  BYTEA_ARRAY("bytea[]", byte[][].class),
  CHAR_ARRAY("bpchar[]", String[].class),
  SHORT_ARRAY("int2[]", Short[].class),
  INTEGER_ARRAY("int4[]", Integer[].class),
  LONG_ARRAY("int8[]", Long[].class),
  BOOLEAN_ARRAY("bool[]", Boolean[].class),
  STRING_ARRAY("varchar[]", String[].class),
  BLOB("bytea", byte[].class),
  CLOB("text", String.class),
  REF,
  DATALINK,
  BOOLEAN("bool", Boolean.class),
  ROWID("tid", String.class),
  NCHAR("bpchar", String.class),
  NVARCHAR("varchar", String.class),
  LONGNVARCHAR("text", String.class),
  NCLOB("text", String.class),
  SQLXML("xml", String.class),
  SQLXML_ARRAY("xml[]", String[].class),
  REF_CURSOR("refcursor", String.class),
  TIME_WITH_TIME_ZONE("timetz", OffsetTime.class),
  TIME_WITH_TIME_ZONE_ARRAY("timetz[]", OffsetTime[].class),
  TIMESTAMP_WITH_TIME_ZONE("timestamptz", OffsetDateTime.class),
  TIMESTAMP_WITH_TIME_ZONE_ARRAY("timestamptz[]", OffsetDateTime[].class),
  INTERVAL("interval", Duration.class),
  INTERVAL_ARRAY("interval[]", Duration[].class),
  JSON("json", String.class),
  JSON_ARRAY("json[]", String[].class),
  JSONB("jsonb", String.class),
  JSONB_ARRAY("jsonb[]", String[].class),
  CIDR("cidr", InetAddress.class),
  CIDR_ARRAY("cidr[]", InetAddress[].class),
  POINT("point", Point.class),
  POINT_ARRAY("point[]", Point[].class),
  LINE("line", Line.class),
  LINE_ARRAY("line[]", Line[].class),
  LINE_SEGMENT("lseg", LineSegment.class),
  LINE_SEGMENT_ARRAY("lseg[]", LineSegment[].class),
  BOX("box", Box.class),
  BOX_ARRAY("box[]", Box[].class),
  PATH("path", Path.class),
  PATH_ARRAY("path[]", Path[].class),
  POLYGON("polygon", Polygon.class),
  POLYGON_ARRAY("polygon[]", Polygon[].class),
  CIRCLE("circle", Circle.class),
  CIRCLE_ARRAY("circle[]", Circle[].class),
  OID("oid", Long.class),
  OID_ARRAY("oid[]", Long[].class),
  LONG_RANGE("int8range", LongRange.class),
  LONG_RANGE_ARRAY("int8range[]", LongRange[].class),
  INTEGER_RANGE("int4range", IntegerRange.class),
  INTEGER_RANGE_ARRAY("int4range[]", IntegerRange[].class),
  NUMERIC_RANGE("numrange", NumericRange.class),
  NUMERIC_RANGE_ARRAY("numrange[]", NumericRange[].class),
  LOCAL_DATE_TIME_RANGE("tsrange", LocalDateTimeRange.class),
  LOCAL_DATE_TIME_RANGE_ARRAY("tsrange[]", LocalDateTimeRange[].class),
  OFFSET_DATE_TIME_RANGE("tstzrange", OffsetDateTimeRange.class),
  OFFSET_DATE_TIME_RANGE_ARRAY("tstzrange[]", OffsetDateTimeRange[].class),
  LOCAL_DATE_RANGE("daterange", LocalDateRange.class),
  LOCAL_DATE_RANGE_ARRAY("daterange[]", LocalDateRange[].class);

  private final String typeName;
  private final Class<?> javaType;

  PgAdbaType(String typeName, Class<?> javaType) {
    this.typeName = typeName;
    this.javaType = javaType;
  }

  PgAdbaType() {
    this("other", Object.class);
  }

  /** PostgreSQL's name for the type, such as {@code int4} or {@code int4[]}. */
  @Override
  public String getName() {
    return typeName;
  }

  @Override
  public String getVendor() {
    return "postgresql";
  }

  @Override
  public Class<?> getJavaType() {
    return javaType;
  }
}
