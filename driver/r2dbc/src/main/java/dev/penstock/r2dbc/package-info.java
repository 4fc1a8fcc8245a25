/** The R2DBC SPI, for {@code r2dbc:penstock://} URLs and on the pool of a Database. */
@NullMarked
package dev.penstock.r2dbc;

import org.jspecify.annotations.NullMarked;
