package dev.penstock.internal.protocol;

import dev.penstock.internal.codec.Parameters;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.WireBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Applies a pooled connection's settings to the transaction under way. It leaves its segment open,
 * so that if it fails the server drops the statement that follows.
 */
final class SettingsExchange extends Exchange {
  private static final String ISOLATION = "default_transaction_isolation";
  private static final String READ_ONLY = "default_transaction_read_only";
  private static final Pattern LEVEL =
      Pattern.compile("(?i)serializable|repeatable read|read (un)?committed");

  private final Map<String, String> settings;
  private int unanswered;

  /** A BEGIN that it follows may have chosen its own isolation level. */
  SettingsExchange(Pooler pooler, String beginSql) {
    super(Command.of("", Request.Form.STATEMENT, Request.Scope.ALONE));
    settings = new LinkedHashMap<>(pooler.settings());
    if (beginSql.contains("ISOLATION")) {
      settings.remove(ISOLATION);
    }
    if (beginSql.contains("READ ONLY")) {
      settings.remove(READ_ONLY);
    }
  }

  boolean isEmpty() {
    return settings.isEmpty();
  }

  @Override
  boolean write(WireBuffer out) {
    // The level cannot change once a query has run. A value that is no level is left to fail below.
    String level = settings.get(ISOLATION);
    if (level != null && LEVEL.matcher(level).matches()) {
      run("SET TRANSACTION ISOLATION LEVEL " + level, new Parameters(), out);
    }
    StringJoiner calls = new StringJoiner(", ", "select ", "");
    Parameters values = new Parameters();
    settings.forEach(
        (name, value) -> {
          int at = values.count();
          calls.add("pg_catalog.set_config($" + (at + 1) + ", $" + (at + 2) + ", true)");
          values.set(at, name.equals(READ_ONLY) ? "transaction_read_only" : name, null);
          values.set(at + 1, value, null);
        });
    run(calls.toString(), values, out);
    return true;
  }

  private void run(String sql, Parameters parameters, WireBuffer out) {
    Frontend.parse(out, UNNAMED, sql, parameters.oids());
    Frontend.bind(out, UNNAMED, UNNAMED, parameters, ALL_TEXT);
    Frontend.execute(out, UNNAMED, 0);
    unanswered++;
  }

  @Override
  boolean isAnswered() {
    return unanswered == 0;
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    unanswered--;
  }
}
