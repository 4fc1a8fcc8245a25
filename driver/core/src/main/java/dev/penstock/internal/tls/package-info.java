/** Turns libpq's TLS options and files into the JDK's engines. */
@NullMarked
package dev.penstock.internal.tls;

import org.jspecify.annotations.NullMarked;
