package jdk.incubator.sql2;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Maps a List class to a SQL array. The class needs a public constructor that takes nothing, a
 * capacity or a List, or else a static {@code of}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface SqlArray {
  /** The name of the elements' SQL type. */
  String elementSqlTypeName();
}
