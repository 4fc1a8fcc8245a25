package dev.penstock.internal.protocol;

import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.wire.WireBuffer;

/** Makes the server stop each of the queries behind it that outruns {@link Request#SLICE}. */
final class SliceExchange extends DriverExchange {
  private static final Parameters FOR_SESSION = limits(false);
  private static final Parameters FOR_TRANSACTION = limits(true);

  private final boolean isLocal;

  /** Unless it is local, it lasts until the connection's reset. */
  SliceExchange(Backend backend, boolean isLocal) {
    super(NO_REQUEST, backend);
    this.isLocal = isLocal;
  }

  private static Parameters limits(boolean isLocal) {
    long millis = Request.SLICE.toMillis();
    return new Parameters()
        .set(0, millis + "ms", null)
        .set(1, millis + 10 + "ms", null)
        .set(2, isLocal, null);
  }

  @Override
  boolean write(WireBuffer out) {
    run(DriverStatement.SET_SLICE, isLocal ? FOR_TRANSACTION : FOR_SESSION, out);
    return true;
  }

  @Override
  boolean isPrelude() {
    return true;
  }
}
