package dev.penstock.internal.sql;

/**
 * Splits SQL into tokens where PostgreSQL would, by the manual's chapter "Lexical Structure". It
 * takes any text in linear time. A string, name or comment that is never closed runs to the end.
 */
public final class Lexer {
  /** How the characters between a token's quotes are written. */
  enum Quoting {
    /** A quote is doubled, and nothing else is special. */
    STANDARD,
    /** A backslash starts an escape, as in {@code E'\n'}. */
    BACKSLASH,
    /** {@code U&'\00e9'} */
    UNICODE,
    /** {@code B'01'} and {@code X'ff'}, which cannot hold a quote. */
    BITS,
    DOLLAR
  }

  private final String text;
  private final Quoting plainStrings;
  private Token token = Token.END;
  private Quoting quoting = Quoting.STANDARD;
  private int start;
  private int at;

  /** The flag is the server's {@code standard_conforming_strings}. */
  public Lexer(String text, boolean standardStrings) {
    this.text = text;
    plainStrings = standardStrings ? Quoting.STANDARD : Quoting.BACKSLASH;
  }

  /** Moves past white space to the next token, and returns its kind. */
  public Token next() {
    while (isSpace(peek(0))) {
      at++;
    }
    start = at;
    token = at < text.length() ? read(peek(0)) : Token.END;
    return token;
  }

  /** Like {@link #next}, but passes comments too. */
  public Token nextCode() {
    while (next() == Token.COMMENT) {
      // A comment is white space to the server.
    }
    return token;
  }

  /** The offset of the token's first character. */
  public int start() {
    return start;
  }

  /** The offset after the token's last character. */
  public int end() {
    return at;
  }

  /** What the token stands for: a word in lower case, or what a name's or string's quotes hold. */
  public String value() {
    return switch (token) {
      case WORD -> lowerCase(text.substring(start, at));
      case STRING, QUOTED_NAME -> Quotes.content(text, start, at, quoting, unicodeEscape());
      default -> text.substring(start, at);
    };
  }

  /** Whether the token is this symbol. */
  public boolean is(char symbol) {
    return token == Token.SYMBOL && text.charAt(start) == symbol;
  }

  /** A lexer that goes on from here, for looking ahead. */
  Lexer fork() {
    Lexer ahead = new Lexer(text, plainStrings == Quoting.STANDARD);
    ahead.at = at;
    return ahead;
  }

  /** Whether the token is a string that {@code standard_conforming_strings} gives two meanings. */
  boolean isAmbiguousString() {
    int quote = Character.toLowerCase(text.charAt(start)) == 'n' ? start + 1 : start;
    if (token != Token.STRING || text.charAt(quote) != '\'') {
      return false;
    }
    for (int i = quote; i < at; i++) {
      if (text.charAt(i) == '\\') {
        return true;
      }
    }
    return false;
  }

  private Token read(char first) {
    if (first == '-' && peek(1) == '-') {
      at = lineEnd(text, at);
      return Token.COMMENT;
    } else if (first == '/' && peek(1) == '*') {
      return blockComment();
    } else if (first == '\'') {
      return string(0, plainStrings);
    } else if (first == '"') {
      return quotedName(0, Quoting.STANDARD);
    } else if (first == '$') {
      return afterDollar();
    } else if (isDigit(first) || (first == '.' && isDigit(peek(1)))) {
      return number();
    } else if (isLetter(first)) {
      return wordOrPrefixedQuote(first);
    }
    at++;
    return Token.SYMBOL;
  }

  private Token wordOrPrefixedQuote(char first) {
    if (peek(1) == '\'' && "eEnNbBxX".indexOf(first) >= 0) {
      return switch (first) {
        case 'e', 'E' -> string(1, Quoting.BACKSLASH);
        case 'n', 'N' -> string(1, plainStrings);
        default -> string(1, Quoting.BITS);
      };
    } else if ((first == 'u' || first == 'U') && peek(1) == '&' && peek(2) == '\'') {
      return string(2, Quoting.UNICODE);
    } else if ((first == 'u' || first == 'U') && peek(1) == '&' && peek(2) == '"') {
      return quotedName(2, Quoting.UNICODE);
    }
    while (isLetter(peek(0)) || isDigit(peek(0)) || peek(0) == '$') {
      at++;
    }
    return Token.WORD;
  }

  private Token blockComment() {
    int depth = 0;
    do {
      int change = peek(0) == '/' && peek(1) == '*' ? 1 : peek(0) == '*' && peek(1) == '/' ? -1 : 0;
      depth += change;
      at += change == 0 ? 1 : 2;
    } while (depth > 0 && at < text.length());
    return Token.COMMENT;
  }

  private Token string(int prefixLength, Quoting how) {
    quoting = how;
    for (int quote = at + prefixLength; quote >= 0; quote = continuation(text, at)) {
      at = quote;
      skipQuoted('\'');
    }
    return Token.STRING;
  }

  private Token quotedName(int prefixLength, Quoting how) {
    quoting = how;
    at += prefixLength;
    skipQuoted('"');
    return Token.QUOTED_NAME;
  }

  /** Moves from an opening quote to just past the one that closes it. */
  private void skipQuoted(char quote) {
    for (at++; at < text.length(); at++) {
      char c = peek(0);
      if (c == '\\' ? quoting == Quoting.BACKSLASH : c == quote && isDoubled(quote)) {
        at++;
      } else if (c == quote) {
        at++;
        return;
      }
    }
    at = text.length();
  }

  private boolean isDoubled(char quote) {
    return peek(1) == quote && quoting != Quoting.BITS;
  }

  /**
   * Where the quote stands that continues a string which was closed just before this offset, or -1.
   * Only white space and line comments may lie between, and they must hold a line break.
   */
  static int continuation(String text, int from) {
    boolean lineBreak = false;
    int at = from;
    while (at < text.length()) {
      char c = text.charAt(at);
      if (isSpace(c)) {
        lineBreak |= c == '\n' || c == '\r';
        at++;
      } else if (text.startsWith("--", at)) {
        at = lineEnd(text, at);
      } else {
        return c == '\'' && lineBreak ? at : -1;
      }
    }
    return -1;
  }

  private Token afterDollar() {
    at++;
    if (isDigit(peek(0))) {
      while (isDigit(peek(0))) {
        at++;
      }
      return Token.PLACEHOLDER;
    }
    int length = 0;
    while (isLetter(peek(length)) || isDigit(peek(length))) {
      length++;
    }
    if (peek(length) != '$') {
      return Token.SYMBOL;
    }
    // A tag has no dollar sign inside, so partial matches cannot overlap and the search is linear.
    String tag = text.substring(start, at + length + 1);
    int closing = text.indexOf(tag, start + tag.length());
    at = closing < 0 ? text.length() : closing + tag.length();
    quoting = Quoting.DOLLAR;
    return Token.STRING;
  }

  private Token number() {
    if (peek(0) == '0' && "xXoObB".indexOf(peek(1)) >= 0 && isDigit(peek(2), 16)) {
      at += 2;
      skipDigits(16);
      return Token.NUMBER;
    }
    skipDigits(10);
    if (peek(0) == '.' && peek(1) != '.') {
      at++;
      skipDigits(10);
    }
    int exponent = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek(0) == 'e' || peek(0) == 'E') && isDigit(peek(exponent))) {
      at += exponent;
      skipDigits(10);
    }
    return Token.NUMBER;
  }

  private void skipDigits(int radix) {
    while (isDigit(peek(0), radix)) {
      at++;
    }
  }

  /** The character that a UESCAPE clause behind the token names, or else the backslash. */
  private char unicodeEscape() {
    if (quoting == Quoting.UNICODE) {
      Lexer ahead = fork();
      if (ahead.nextCode() == Token.WORD
          && ahead.value().equals("uescape")
          && ahead.nextCode() == Token.STRING
          && ahead.quoting != Quoting.UNICODE
          && ahead.value().length() == 1) {
        return ahead.value().charAt(0);
      }
    }
    return '\\';
  }

  /** The character this far ahead, or NUL past the end. */
  private char peek(int offset) {
    return at + offset < text.length() ? text.charAt(at + offset) : '\0';
  }

  private static int lineEnd(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
      at++;
    }
    return at;
  }

  /** The server folds only ASCII letters, so the Kelvin sign is no K. */
  static String lowerCase(String word) {
    char[] folded = null;
    for (int i = 0; i < word.length(); i++) {
      char c = word.charAt(i);
      if (c >= 'A' && c <= 'Z') {
        folded = folded == null ? word.toCharArray() : folded;
        folded[i] = (char) (c - 'A' + 'a');
      }
    }
    return folded == null ? word : new String(folded);
  }

  private static boolean isSpace(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }

  /** To the server, all that is not ASCII is a letter. */
  private static boolean isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c > 127;
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  /** Since PostgreSQL 16, underscores may group a number's digits. */
  private static boolean isDigit(char c, int radix) {
    return c == '_' || (c < 128 && Character.digit(c, radix) >= 0);
  }
}
