package dev.penstock.internal.protocol;

import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.sql.Lexer;
import dev.penstock.internal.sql.Token;
import dev.penstock.internal.wire.WireBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies a pooled connection's settings to one transaction: as a part of its BEGIN, or ahead of a
 * standalone statement. It leaves its segment open, so that if it fails the server drops the rest.
 */
final class SettingsExchange extends Exchange {
  private static final String ISOLATION = "default_transaction_isolation";
  private static final String READ_ONLY = "default_transaction_read_only";

  /** SET takes these as a list of names. */
  private static final Set<String> LISTS = Set.of("search_path", "temp_tablespaces");

  private static final Pattern LIST_ITEM = Pattern.compile("\"((?:[^\"]|\"\")*+)\"|[^\\s,]+");

  private final Map<String, String> settings;
  private int unanswered;

  /** For a standalone statement. */
  SettingsExchange(Pooler pooler) {
    this(Command.of("", Request.Form.STATEMENT, Request.Scope.ALONE), pooler);
  }

  /** A BEGIN may have made its own choices. */
  SettingsExchange(Request begin, Pooler pooler) {
    super(begin);
    settings = new LinkedHashMap<>(pooler.settings());
    Set<String> words = wordsOf(begin.sql());
    if (words.contains("isolation")) {
      settings.remove(ISOLATION);
    }

    String readOnly = settings.remove(READ_ONLY);
    if (readOnly != null && !words.contains("only") && !words.contains("write")) {
      settings.put("transaction_read_only", readOnly);
    }
  }

  /** For a standalone statement that must not write, with or without a pooler. */
  static SettingsExchange readOnly(@Nullable Pooler pooler) {
    SettingsExchange prelude = new SettingsExchange(pooler == null ? new Pooler(Map.of()) : pooler);
    prelude.settings.put("transaction_read_only", "on");
    return prelude;
  }

  @Override
  boolean write(WireBuffer out) {
    boolean begins = request.scope() == Request.Scope.BEGIN;
    if (begins) {
      run(request.sql(), new Parameters(), out);
    }
    String level = settings.remove(ISOLATION);
    if (level != null) {
      // It lasts for one transaction, LOCAL or not, and must come before any query.
      run("SET transaction_isolation = " + literal(level), new Parameters(), out);
    }
    if (begins) {
      // A query would take the transaction's snapshot too early.
      settings.forEach((name, value) -> run(setLocal(name, value), new Parameters(), out));
    } else if (!settings.isEmpty()) {
      setByQuery(out); // SET LOCAL would log a warning here
    }
    return true;
  }

  private static Set<String> wordsOf(String begin) {
    Set<String> words = new HashSet<>();
    for (Lexer lexer = new Lexer(begin, true); lexer.nextCode() != Token.END; ) {
      words.add(lexer.value());
    }
    return words;
  }

  private static String setLocal(String name, String value) {
    String values =
        !LISTS.contains(name) || value.isBlank()
            ? literal(value)
            : LIST_ITEM
                .matcher(value)
                .results()
                .map(SettingsExchange::item)
                .collect(Collectors.joining(", "));
    return "SET LOCAL \"" + name.replace("\"", "\"\"") + "\" = " + values;
  }

  private static String item(MatchResult found) {
    String quoted = found.group(1);
    return literal(
        quoted == null ? found.group().toLowerCase(Locale.ROOT) : quoted.replace("\"\"", "\""));
  }

  private static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  private void setByQuery(WireBuffer out) {
    StringJoiner calls = new StringJoiner(", ", "select ", "");
    Parameters values = new Parameters();
    settings.forEach(
        (name, value) -> {
          int at = values.count();
          calls.add("pg_catalog.set_config($" + (at + 1) + ", $" + (at + 2) + ", true)");
          values.set(at, name, null).set(at + 1, value, null);
        });
    run(calls.toString(), values, out);
  }

  private void run(String sql, Parameters parameters, WireBuffer out) {
    runOnce(out, UNNAMED, sql, parameters);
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
