/** Calls, leases, transactions and row streams, on which every API is built. */
@NullMarked
package dev.penstock.internal.engine;

import org.jspecify.annotations.NullMarked;
