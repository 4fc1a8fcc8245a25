package jdk.incubator.sql2;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;

/** The standard SQL types. A driver maps each to the nearest type of its database. */
public enum AdbaType implements SqlType {
  BIT(Boolean.class),
  TINYINT(Byte.class),
  SMALLINT(Short.class),
  INTEGER(Integer.class),
  BIGINT(Long.class),
  FLOAT(Double.class),
  REAL(Float.class),
  DOUBLE(Double.class),
  NUMERIC(BigDecimal.class),
  DECIMAL(BigDecimal.class),
  CHAR(String.class),
  VARCHAR(String.class),
  LONG_VARCHAR(String.class),
  DATE(LocalDate.class),
  TIME(LocalTime.class),
  TIMESTAMP(LocalDateTime.class),
  BINARY(byte[].class),
  VARBINARY(byte[].class),
  LONG_VARBINARY(byte[].class),
  NULL(Void.class),
  OTHER(Object.class),
  JAVA_OBJECT(Object.class),
  DISTINCT(Object.class),
  STRUCT(SqlStruct.class),
  ARRAY(Object[].class),
  BLOB(SqlBlob.class),
  CLOB(SqlClob.class),
  REF(SqlRef.class),
  DATALINK(Void.class),
  BOOLEAN(Boolean.class),
  ROWID(Void.class),
  NCHAR(String.class),
  NVARCHAR(String.class),
  LONG_NVARCHAR(String.class),
  NCLOB(SqlClob.class),
  SQLXML(Void.class),
  REF_CURSOR(Void.class),
  TIME_WITH_TIME_ZONE(OffsetTime.class),
  TIMESTAMP_WITH_TIME_ZONE(OffsetDateTime.class);

  /** The class that ADBA pairs with this type, or Void if there is none. */
  @SuppressWarnings("ProtectedMembersInFinalClass") // ADBA declares it protected.
  protected final Class<?> javaType;

  AdbaType(Class<?> javaType) {
    this.javaType = javaType;
  }

  @Override
  public String getName() {
    return name();
  }

  @Override
  public String getVendor() {
    return "jdk.incubator.sql2";
  }

  @Override
  public Class<?> getJavaType() {
    return javaType;
  }
}
