/** The suite of short queries. */
@NullMarked
package dev.penstock.benchmarks.echo;

import org.jspecify.annotations.NullMarked;
