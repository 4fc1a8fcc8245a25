/** The wire formats of character, binary and bit strings, and of json, enums and hstore. */
@NullMarked
package dev.penstock.internal.codec.string;

import org.jspecify.annotations.NullMarked;
