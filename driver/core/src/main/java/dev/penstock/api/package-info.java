/** The everyday API. {@code Penstock.connect} opens a {@link dev.penstock.api.Database}. */
@NullMarked
package dev.penstock.api;

import org.jspecify.annotations.NullMarked;
