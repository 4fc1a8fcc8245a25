/** What all codecs share: their interfaces, exact conversions, and the failure of a conversion. */
@NullMarked
package dev.penstock.internal.codec.base;

import org.jspecify.annotations.NullMarked;
