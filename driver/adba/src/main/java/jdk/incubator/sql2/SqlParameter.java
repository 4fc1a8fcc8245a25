package jdk.incubator.sql2;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method whose result is bound when its object is passed to {@link
 * ParameterizedOperation#set(String, Object)}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface SqlParameter {
  /** What to append to the id given to {@code set}, to make this parameter's id. */
  String marker();

  /**
   * The name of an {@link AdbaType}, or the qualified name of a {@link SqlType} constant. By
   * default the value's class decides.
   */
  String sqlType() default "<default>";
}
