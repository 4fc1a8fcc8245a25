/** The suite that prices TLS. */
@NullMarked
package dev.penstock.benchmarks.tls;

import org.jspecify.annotations.NullMarked;
