package dev.penstock.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Registers the classes that rows and arguments map to, for a native image. Put it on any bean's
 * class. The classes of their members are registered too.
 */
@Documented
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Reflective(RowClassHints.class)
public @interface RowClasses {
  /** The records, beans and wrappers. */
  Class<?>[] value();
}
