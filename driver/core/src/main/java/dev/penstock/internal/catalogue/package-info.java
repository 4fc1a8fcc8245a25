/** The types that a connection looks up in pg_type, and the check that they have not changed. */
@NullMarked
package dev.penstock.internal.catalogue;

import org.jspecify.annotations.NullMarked;
