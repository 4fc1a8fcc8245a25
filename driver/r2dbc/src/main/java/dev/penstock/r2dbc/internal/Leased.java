package dev.penstock.r2dbc.internal;

import dev.penstock.api.SqlClient;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.Transaction;
import java.util.function.Supplier;

/** An R2DBC connection, on which the starter's Reactor client can run its statements too. */
public interface Leased {
  Engine engine();

  Lease lease();

  /** The one client of that transaction, which the function makes when it is first asked for. */
  SqlClient client(Transaction transaction, Supplier<SqlClient> maker);
}
