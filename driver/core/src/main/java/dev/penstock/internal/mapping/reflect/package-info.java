/** Reflection on the application's classes: their members, constructors and generic types. */
@NullMarked
package dev.penstock.internal.mapping.reflect;

import org.jspecify.annotations.NullMarked;
