package dev.penstock.sampler;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Parser;

/** Reads a file of statements into steps. pgjdbc's parser finds where quotes and comments end. */
final class SqlFile {
  private static final Pattern NAME = Pattern.compile("--\\s*name:\\s*(\\S.*?)\\s*");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$[0-9]{1,5}|:[\\p{L}_][\\p{L}0-9_]*");
  private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}0-9_$]*|::");
  private static final Pattern BEGIN =
      Pattern.compile("begin( work| transaction)?|start transaction");
  private static final Pattern COMMIT = Pattern.compile("(commit|end)( work| transaction)?");

  /** What PREPARE takes, and so what can be checked without running it. */
  private static final Pattern PREPARABLE =
      Pattern.compile("[( ]*(select|insert|update|delete|merge|values|with|table)\\b.*");

  /** One sample: a statement, or the statements of a transaction. */
  record Step(String name, boolean isTransaction, List<Statement> statements) {}

  /** {@code place} names the file and the line. */
  record Statement(String place, List<Piece> pieces) {}

  sealed interface Piece {}

  /** SQL in which a question mark is an operator, unless it {@code isQuoted}. */
  record Text(String sql, boolean isQuoted) implements Piece {}

  record Placeholder(int column) implements Piece {}

  private final Path file;
  private final String text;
  private final char[] characters;
  private final List<String> columns;
  private final List<Step> steps = new ArrayList<>();
  private final List<Piece> pieces = new ArrayList<>();
  private @Nullable Step transaction;
  private @Nullable String name;
  private int statementStart;
  private int openBrackets;

  private SqlFile(Path file, List<String> columns) {
    this.file = file;
    this.text = TextFile.read(file);
    this.characters = text.toCharArray();
    this.columns = columns;
  }

  static List<Step> read(Path file, List<String> columns) {
    return new SqlFile(file, columns).steps();
  }

  private List<Step> steps() {
    int at = 0;
    while (at < text.length()) {
      at = readToken(at);
    }
    endStatement();
    if (transaction != null) {
      throw new SqlLoadException(file + ": a BEGIN has no COMMIT. Add one.");
    }
    if (steps.isEmpty()) {
      throw new SqlLoadException(file + " holds no statement.");
    }
    return steps;
  }

  /** Returns where the next token starts. */
  private int readToken(int at) {
    char first = characters[at];
    int comment =
        switch (first) {
          case '-' -> Parser.parseLineComment(characters, at);
          case '/' -> Parser.parseBlockComment(characters, at);
          default -> at;
        };
    if (comment > at || Character.isWhitespace(first)) {
      int end = Math.min(comment + 1, text.length());
      Matcher named = NAME.matcher(text).region(at, end);
      if (pieces.isEmpty() && named.matches()) {
        name = named.group(1);
      } else if (!pieces.isEmpty()) {
        pieces.add(new Text(comment > at ? " " : String.valueOf(first), false));
      }
      return end;
    }
    if (first == ';') {
      endStatement();
      return at + 1;
    }
    if (pieces.isEmpty()) {
      statementStart = at;
    }
    return readCode(at);
  }

  private int readCode(int at) {
    int quoted =
        switch (characters[at]) {
          case '\'' -> Parser.parseSingleQuotes(characters, at, true);
          case '"' -> Parser.parseDoubleQuotes(characters, at);
          case '$' -> Parser.parseDollarQuotes(characters, at);
          default -> at;
        };
    if (quoted >= text.length()) {
      throw new SqlLoadException(place(at) + ": a quote is never closed. Close it.");
    }
    if (quoted > at) {
      pieces.add(new Text(text.substring(at, quoted + 1), true));
      return quoted + 1;
    }
    Matcher placeholder = PLACEHOLDER.matcher(text).region(at, text.length());
    if (placeholder.lookingAt() && !isSlice(at, placeholder.group())) {
      pieces.add(new Placeholder(columnOf(placeholder.group(), at)));
      return placeholder.end();
    }
    openBrackets += characters[at] == '[' ? 1 : characters[at] == ']' ? -1 : 0;
    Matcher word = WORD.matcher(text).region(at, text.length());
    int end = word.lookingAt() ? word.end() : at + 1;
    pieces.add(new Text(text.substring(at, end), false));
    return end;
  }

  /** The colon of {@code tags[1:n]} starts no placeholder. */
  private boolean isSlice(int at, String placeholder) {
    return openBrackets > 0
        && placeholder.startsWith(":")
        && (Character.isLetterOrDigit(characters[at - 1]) || indexOf(placeholder) < 0);
  }

  private int indexOf(String placeholder) {
    String key = placeholder.substring(1).toLowerCase(Locale.ROOT);
    return placeholder.startsWith("$") ? Integer.parseInt(key) - 1 : columns.indexOf(key);
  }

  private int columnOf(String placeholder, int at) {
    int column = indexOf(placeholder);
    if (column < 0 || column >= columns.size()) {
      throw new SqlLoadException(
          "%s: %s has no column in the arguments. %s"
              .formatted(
                  place(at),
                  placeholder,
                  columns.isEmpty()
                      ? "Name a CSV file of arguments."
                      : "Add it to the CSV file, whose first row names the columns."));
    }
    return column;
  }

  private void endStatement() {
    if (pieces.isEmpty()) {
      return;
    }
    var statement = new Statement(place(statementStart), List.copyOf(pieces));
    String words = words();
    pieces.clear();
    if (transaction == null && BEGIN.matcher(words).matches()) {
      transaction = new Step(nameOfStep("transaction"), true, new ArrayList<>());
    } else if (transaction != null && COMMIT.matcher(words).matches()) {
      if (transaction.statements().isEmpty()) {
        throw new SqlLoadException(statement.place() + ": a transaction holds no statement.");
      }
      steps.add(transaction);
      transaction = null;
    } else if (!PREPARABLE.matcher(words).matches()) {
      throw new SqlLoadException(
          statement.place()
              + ": a statement must start with SELECT, INSERT, UPDATE, DELETE, MERGE, VALUES or"
              + " WITH, or be a plain BEGIN or its COMMIT. Correct it or remove it.");
    } else if (transaction != null) {
      transaction.statements().add(statement);
    } else {
      steps.add(new Step(nameOfStep("statement"), false, List.of(statement)));
    }
    name = null;
  }

  private String words() {
    var words = new StringBuilder();
    pieces.forEach(piece -> words.append(piece instanceof Text part ? part.sql() : "$"));
    return words.toString().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ").strip();
  }

  /** The SQL itself is no label, since it may hold values. */
  private String nameOfStep(String kind) {
    return name != null ? name : kind + " " + (steps.size() + 1);
  }

  private String place(int at) {
    return file + ", line " + text.substring(0, at + 1).lines().count();
  }
}
