package dev.penstock.type;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets a record, or a class with {@code @SqlStruct}, be sent as a composite type that has more
 * attributes than it has components. Those attributes are NULL.
 *
 * <p>Without this, such an argument is refused, since reading a value and writing it back would
 * erase them. Reading needs no annotation.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface NullForMissingAttributes {}
