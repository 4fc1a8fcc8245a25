/** What Spring and the starter need of the R2DBC driver. It may change at any time. */
@NullMarked
package dev.penstock.r2dbc.internal;

import org.jspecify.annotations.NullMarked;
