/** The everyday API: turns its methods into the engine's calls, leases and transactions. */
@NullMarked
package dev.penstock.internal.database;

import org.jspecify.annotations.NullMarked;
