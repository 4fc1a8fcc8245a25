package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.Columns;
import dev.penstock.internal.codec.Parameters;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.List;
import java.util.Map;

/**
 * A query under a statement_timeout of its own. The setting travels in the query's Sync segment and
 * is local to its transaction, so it pipelines and cannot hit a neighbour.
 */
final class TimedExchange extends Exchange {
  private static final String SET = "select pg_catalog.set_config('statement_timeout', $1, true)";
  private static final String SAVE_AND_SET =
      "select pg_catalog.set_config('penstock.timeout',"
          + " pg_catalog.current_setting('statement_timeout'), true),"
          + " pg_catalog.set_config('statement_timeout', $1, true)";
  private static final String RESTORE =
      "select pg_catalog.set_config('statement_timeout',"
          + " pg_catalog.current_setting('penstock.timeout'), true)";

  private record Setting(String sql, Parameters parameters) implements Request {
    @Override
    public Parameters parameters(int execution) {
      return parameters;
    }

    @Override
    public void onSuccess() {}

    @Override
    public void onFailure(RuntimeException failure) {}
  }

  private final List<StatementExchange> parts;
  private int written;
  private int answered;

  /** In a transaction block the setting would outlive the query, so there it is put back. */
  TimedExchange(StatementExchange query, Backend backend, boolean mayBeInTransaction) {
    super(query.request);
    Parameters millis = new Parameters().set(0, Integer.toString(request.timeoutMillis()), null);
    parts =
        mayBeInTransaction
            ? List.of(
                new StatementExchange(new Setting(SAVE_AND_SET, millis), backend),
                query,
                new StatementExchange(new Setting(RESTORE, new Parameters()), backend))
            : List.of(new StatementExchange(new Setting(SET, millis), backend), query);
  }

  private StatementExchange current() {
    return parts.get(Math.min(answered, parts.size() - 1));
  }

  @Override
  boolean write(WireBuffer out) {
    while (written < parts.size() && parts.get(written).write(out)) {
      written++;
    }
    return written == parts.size();
  }

  @Override
  boolean isAnswered() {
    return answered == parts.size();
  }

  @Override
  boolean isQuery() {
    return true;
  }

  @Override
  boolean isFence() {
    return false;
  }

  @Override
  boolean isStale() {
    return answered <= 1 && current().isStale();
  }

  @Override
  void onParameterTypes(MessageReader in) {
    current().onParameterTypes(in);
  }

  @Override
  void onBindComplete() {
    current().onBindComplete();
  }

  @Override
  void onColumns(Columns columns) {
    current().onColumns(columns);
  }

  @Override
  boolean onRow(MessageReader in) {
    return answered != 1 || current().onRow(in);
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    current().onCommandComplete(tag);
    answered++;
  }

  @Override
  void onError(Map<Character, String> fields) {
    super.onError(fields);
    current().onError(fields);
    parts.forEach(StatementExchange::forgetUnconfirmed);
  }

  @Override
  void onDropped(PenstockException cause) {
    parts.forEach(StatementExchange::forgetUnconfirmed);
    super.onDropped(cause);
  }
}
