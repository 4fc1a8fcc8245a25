package dev.penstock.pgadba;

import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.postgresql.adba.communication.packets.parts.PgAdbaType;

/** What pgAdba calls a column's type, and the class that it reads the column as. */
final class ColumnTypes {
  private static final Map<String, PgAdbaType> BY_NAME = new HashMap<>();

  static {
    for (PgAdbaType type : PgAdbaType.values()) {
      BY_NAME.putIfAbsent(type.getName(), type);
    }
    BY_NAME.put("int2", PgAdbaType.SMALLINT);
    BY_NAME.put("bytea", PgAdbaType.BLOB);
    BY_NAME.put("name", PgAdbaType.VARCHAR);
    BY_NAME.put("text[]", PgAdbaType.STRING_ARRAY);
    BY_NAME.put("varbit", PgAdbaType.BIT);
    BY_NAME.put("varbit[]", PgAdbaType.BIT_ARRAY);
  }

  private ColumnTypes() {}

  static @Nullable PgAdbaType named(String typeName) {
    return BY_NAME.get(typeName);
  }

  /** The driver's own class stands where pgAdba has none. */
  static Class<?> classOf(String typeName, Class<?> drivers) {
    PgAdbaType type = named(typeName);
    if (type == null || drivers == Boolean.class) {
      return typeName.equals("bool") ? boolean.class : drivers;
    } else if (type == PgAdbaType.BIT || type == PgAdbaType.BIT_ARRAY) {
      return type == PgAdbaType.BIT ? byte[].class : byte[][].class;
    }
    Class<?> boxed = type.getJavaType();
    return boxed.isArray() ? unboxed(boxed.componentType()).arrayType() : unboxed(boxed);
  }

  private static Class<?> unboxed(Class<?> type) {
    return MethodType.methodType(type).unwrap().returnType();
  }
}
