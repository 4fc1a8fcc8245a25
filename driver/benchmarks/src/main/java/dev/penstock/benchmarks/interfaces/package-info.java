/** Command-line clients for libpq, ODBC, pgjdbc and Penstock, and the suite that times them. */
@NullMarked
package dev.penstock.benchmarks.interfaces;

import org.jspecify.annotations.NullMarked;
