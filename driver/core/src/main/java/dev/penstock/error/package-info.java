/** How Penstock reports a failure. */
@NullMarked
package dev.penstock.error;

import org.jspecify.annotations.NullMarked;
