/** The everyday API: turns its calls into requests. */
@NullMarked
package dev.penstock.internal.database;

import org.jspecify.annotations.NullMarked;
