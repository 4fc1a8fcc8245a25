package dev.penstock.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Marks a call that does nothing unless its result is used. IDEs and linters go by the name. */
@Target(ElementType.METHOD)
@interface CheckReturnValue {}
