package dev.penstock.internal.protocol;

import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Map;

/** Raises an extra_float_digits that would round to 1, which prints every float exactly. */
final class FloatDigitsExchange extends Exchange {
  private static final String SQL =
      "select pg_catalog.set_config('extra_float_digits', '1', %s) where"
          + " pg_catalog.int4lt(pg_catalog.current_setting('extra_float_digits')::pg_catalog.int4, 1)";

  /** Whether it holds for one transaction only, and so shares a segment with what follows. */
  final boolean isLocal;

  private final NumberSettings settings;
  private boolean answered;

  FloatDigitsExchange(NumberSettings settings, boolean isLocal) {
    super(Command.of(SQL.formatted(isLocal), Request.Form.STATEMENT, Request.Scope.ALONE));
    this.settings = settings;
    this.isLocal = isLocal;
  }

  @Override
  boolean write(WireBuffer out) {
    runOnce(out, UNNAMED, request.sql(), new Parameters());
    return true;
  }

  @Override
  boolean isAnswered() {
    return answered;
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    answered = true;
    settings.onAnswer(tag.getCount() > 0);
  }

  @Override
  void onError(Map<Character, String> fields) {
    super.onError(fields);
    settings.onFailure();
  }
}
