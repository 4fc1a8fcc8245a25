/** The entry point of the driver. */
@NullMarked
package dev.penstock;

import org.jspecify.annotations.NullMarked;
