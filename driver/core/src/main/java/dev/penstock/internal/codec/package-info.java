/** Values to bytes and back, exactly or not at all. */
@NullMarked
package dev.penstock.internal.codec;

import org.jspecify.annotations.NullMarked;
