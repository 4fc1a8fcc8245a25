package jdk.incubator.sql2;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the public constructor or static factory by which {@link Result.Column#get(Class)} builds
 * an object from several columns.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.CONSTRUCTOR, ElementType.METHOD})
public @interface SqlColumns {
  /** The labels of the columns, in the order of the parameters. */
  String[] value();
}
