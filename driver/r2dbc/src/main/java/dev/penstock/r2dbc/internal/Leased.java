package dev.penstock.r2dbc.internal;

import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Lease;

/** An R2DBC connection, on which the starter's Reactor client can run its statements too. */
public interface Leased {
  Engine engine();

  Lease lease();
}
