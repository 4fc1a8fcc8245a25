package jdk.incubator.sql2;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Maps a class to and from a composite SQL type. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface SqlStruct {
  /** The name of the composite type. */
  String sqlTypeName();

  /** The mapping of its attributes. */
  Field[] fields();

  /** Pairs one attribute with a member of the class. */
  @interface Field {
    /** The attribute's name. */
    String sqlFieldName();

    /** The name of the attribute's SQL type. */
    String sqlTypeName();

    /** The name of the accessor, field or record component. */
    String javaFieldName();
  }
}
