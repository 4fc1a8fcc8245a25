package dev.penstock.internal.protocol;

import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Map;

/** Raises an extra_float_digits that would round to 1, which prints every float exactly. */
final class FloatDigitsExchange extends DriverExchange {
  private static final String SQL =
      "select pg_catalog.set_config('extra_float_digits', '1', %s) where"
          + " pg_catalog.int4lt(pg_catalog.current_setting('extra_float_digits')::pg_catalog.int4, 1)";

  /** Whether it holds for one transaction only, and so shares a segment with what follows. */
  private final boolean isLocal;

  FloatDigitsExchange(Backend backend, boolean isLocal) {
    super(NO_REQUEST, backend);
    this.isLocal = isLocal;
  }

  @Override
  boolean write(WireBuffer out) {
    run(SQL.formatted(isLocal), NO_PARAMETERS, out);
    return true;
  }

  @Override
  boolean isPrelude() {
    return isLocal;
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    super.onCommandComplete(tag);
    backend.numbers.onAnswer(tag.getCount() > 0);
  }

  @Override
  void onError(Map<Character, String> fields) {
    super.onError(fields);
    backend.numbers.onFailure();
  }
}
