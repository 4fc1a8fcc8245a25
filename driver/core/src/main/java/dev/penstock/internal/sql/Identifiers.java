package dev.penstock.internal.sql;

/** Writes names so that the server takes them for names, whatever they hold. */
public final class Identifiers {
  private Identifiers() {}

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /**
   * A name as SQL writes it, such as {@code Shop.user}, with each part in quotes: {@code
   * "shop"."user"}.
   */
  public static String quoteParts(String written) {
    StringBuilder quoted = new StringBuilder();
    Lexer lexer = new Lexer(written, true);
    for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
      quoted.append(token == Token.SYMBOL ? lexer.value() : quote(lexer.value()));
    }
    return quoted.toString();
  }
}
