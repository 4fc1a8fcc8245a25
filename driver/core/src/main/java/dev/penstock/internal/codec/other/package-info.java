/** The wire formats of bool, uuid, network addresses and the geometric types. */
@NullMarked
package dev.penstock.internal.codec.other;

import org.jspecify.annotations.NullMarked;
