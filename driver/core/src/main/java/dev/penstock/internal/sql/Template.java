package dev.penstock.internal.sql;

import java.util.ArrayList;
import java.util.List;

/**
 * A piece of SQL, cut at its placeholders so that they can be numbered anew. It is read as the
 * server does by default, with {@code standard_conforming_strings} on.
 *
 * @param pieces the text before each placeholder, and last the text after them all
 * @param placeholders what each one says: the digits of {@code $1}, or the name of {@code :sku}
 */
public record Template(List<String> pieces, List<String> placeholders) {
  /** Cuts at {@code $1}, {@code $2} and so on. */
  public static Template numbered(String sql) {
    return cut(sql, false);
  }

  /** Cuts at {@code :name}. */
  public static Template named(String sql) {
    return cut(sql, true);
  }

  private static Template cut(String sql, boolean named) {
    List<String> pieces = new ArrayList<>();
    List<String> placeholders = new ArrayList<>();
    // An open quote or comment would swallow this semicolon, as it would the next piece of SQL.
    Lexer lexer = new Lexer(sql + "\n;", true);
    int from = 0;
    int operandEnd = -1;
    boolean endsInLineComment = false;
    for (Token token = lexer.next(); lexer.start() < sql.length(); token = lexer.next()) {
      int start = lexer.start();
      if (lexer.end() > sql.length()) {
        throw new IllegalArgumentException("A quote or comment is not closed in the SQL: " + sql);
      } else if (named && token == Token.PLACEHOLDER) {
        throw new IllegalArgumentException(
            "SQL with named parameters cannot have "
                + lexer.value()
                + " too. Give it a name, as in :id: "
                + sql);
      } else if (token == Token.PLACEHOLDER || (named && start != operandEnd && takeName(lexer))) {
        pieces.add(sql.substring(from, start));
        placeholders.add(sql.substring(start + 1, lexer.end()));
        from = lexer.end();
        token = Token.PLACEHOLDER;
      }
      operandEnd = endsOperand(token, lexer) ? lexer.end() : -1;
      endsInLineComment =
          token == Token.COMMENT && lexer.end() == sql.length() && sql.startsWith("--", start);
    }
    pieces.add(sql.substring(from) + (endsInLineComment ? "\n" : ""));
    return new Template(List.copyOf(pieces), List.copyOf(placeholders));
  }

  /** Moves from a colon onto the word that follows it directly, if there is one. */
  private static boolean takeName(Lexer lexer) {
    Lexer ahead = lexer.fork();
    return lexer.is(':')
        && ahead.next() == Token.WORD
        && ahead.start() == lexer.end()
        && lexer.next() == Token.WORD;
  }

  /** A colon straight after one of these is SQL's own, as in {@code a::text} and {@code a[1:n]}. */
  private static boolean endsOperand(Token token, Lexer lexer) {
    return token == Token.SYMBOL
        ? lexer.is(')') || lexer.is(']') || lexer.is(':')
        : token != Token.COMMENT;
  }
}
