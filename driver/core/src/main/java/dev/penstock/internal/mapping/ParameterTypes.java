package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.ArrayValue;
import dev.penstock.internal.codec.DefaultTypes;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.mapping.reflect.Wrapper;
import dev.penstock.type.BoundedArray;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.SqlArray;
import jdk.incubator.sql2.SqlStruct;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** The type to declare for a parameter: by its elements, its annotation or a SqlType. */
final class ParameterTypes {
  /** The numeric types, each of which holds all that the ones before it do. */
  private static final List<Integer> WHOLE = List.of(Oids.INT2, Oids.INT4, Oids.INT8, Oids.NUMERIC);

  private static final List<Integer> FLOATING = List.of(Oids.FLOAT4, Oids.FLOAT8, Oids.NUMERIC);

  /** What NULL has: it goes with any type. */
  private static final int ANY = -1;

  private ParameterTypes() {}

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
    int oid = DefaultTypes.ofClass(declared);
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

  /**
   * The type that a copied argument without a default type suggests: text for an enum, the value's
   * for a wrapper, and an array of those for a List. For anything else it is inferred.
   */
  static int ofContent(Object argument, TypeSettings settings) {
    int oid = scanContent(argument, settings);
    return oid == ANY ? Oids.TEXT : oid;
  }

  private static int scanContent(@Nullable Object argument, TypeSettings settings) {
    if (argument == null) {
      return ANY;
    } else if (argument instanceof String) {
      return Oids.TEXT;
    }
    Class<?> type = ArgumentSnapshot.classOf(argument);
    Wrapper wrapper = Wrapper.of(type);
    Object content = ArgumentSnapshot.peek(argument);
    if (settings.hasCodecFor(type)) {
      return Oids.INFERRED;
    } else if (argument instanceof Enum<?>) {
      return Oids.TEXT;
    } else if (wrapper != null) {
      return ArgumentSnapshot.isUsable(argument)
          ? scanContent(Wrappers.unwrap(wrapper, argument), settings)
          : Oids.INFERRED;
    } else if (!ArrayArguments.isSequence(content)) {
      return DefaultTypes.ofClass(type);
    }
    int oid = ANY;
    if (ArrayArguments.asArray(content) instanceof Object[] items) {
      for (int i = 0; i < items.length && oid != Oids.INFERRED; i++) {
        oid = wider(oid, scanContent(items[i], settings));
      }
    } else {
      oid = ofElements(content);
    }
    boolean isArray = oid > 0 && settings.builtIn.get(oid).codec instanceof ArrayCodec;
    return oid == Oids.INFERRED || isArray
        ? oid
        : settings.builtIn.arrayOf(oid == ANY ? Oids.TEXT : oid).oid;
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
        throw new ConversionException("that SqlType belongs to another driver", "Use an AdbaType");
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
      case REF, DATALINK ->
          throw new ConversionException(
              "PostgreSQL has no such type", "Leave the SqlType out, or use another");
    };
  }
}
