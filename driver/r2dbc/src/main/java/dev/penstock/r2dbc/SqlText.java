package dev.penstock.r2dbc;

import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.PlaceholderUses;
import dev.penstock.internal.sql.Sql;
import java.util.regex.Pattern;

/** What R2DBC needs to know of a statement's SQL. */
record SqlText(Sql sql, boolean standardStrings) {
  /** The flag is the session's {@code standard_conforming_strings}. */
  static SqlText of(String text, boolean standardStrings) {
    Sql sql = Sql.of(Errors.given(text, "SQL"));
    return new SqlText(standardStrings ? sql : sql.withBackslashEscapes(), standardStrings);
  }

  String text() {
    return sql.text();
  }

  int placeholders() {
    return sql.placeholders();
  }

  /** The number of a placeholder that is missing below the highest, or 0 if none is. */
  int skippedPlaceholder() {
    int missing = sql.missingPlaceholder(1);
    return missing < placeholders() ? missing : 0;
  }

  /** Whether the placeholder with this index, from 0, stands beside an arithmetic operator. */
  boolean isOperand(int index) {
    String name = "\\$" + (index + 1) + "\\b";
    return Pattern.compile("[-+*]\\s*" + name + "|" + name + "\\s*[-+*/]").matcher(text()).find();
  }

  /** Whether it stands only where the server can infer no type, as in "$1 is null". */
  boolean impliesNoType(int index) {
    return sql.placeholderUses().unusual().stream()
        .anyMatch(
            uses ->
                uses.index() == index
                    && uses.all().stream().allMatch(PlaceholderUses.Place::impliesNoType));
  }

  boolean isScript() {
    return sql.statementCount() > 1;
  }

  boolean writes() {
    return sql.has(Effect.WRITES);
  }

  /** False only if it surely has none. */
  boolean mayHaveRows() {
    return sql.has(Effect.RETURNING) || !isChange();
  }

  boolean startsWithBegin() {
    return sql.verb().equals("begin") || sql.verb().equals("start");
  }

  /** PREPARE TRANSACTION counts, since it too becomes a rollback in a failed transaction. */
  boolean startsWithCommit() {
    return switch (sql.verb()) {
      case "commit", "end", "prepare" ->
          sql.statements().findFirst().orElseThrow().has(Effect.ENDS_TRANSACTION);
      default -> false;
    };
  }

  private boolean isChange() {
    return switch (sql.verb()) {
      case "insert", "update", "delete", "merge" -> true;
      default -> false;
    };
  }

  /** The same statement, made to return these columns, or all if none is named. */
  SqlText returning(String... columns) {
    boolean changesRows = isChange() || (sql.verb().equals("with") && writes());
    if (isScript() || !changesRows || sql.has(Effect.RETURNING)) {
      throw new IllegalStateException(
          "returnGeneratedValues needs one INSERT, UPDATE, DELETE or MERGE with no RETURNING: "
              + text());
    }
    String list = columns.length == 0 ? "*" : String.join(", ", columns);
    return of(text().substring(0, sql.end()) + " RETURNING " + list, standardStrings);
  }
}
