package dev.penstock.internal.sql;

import dev.penstock.internal.sql.Lexer.Quoting;

/**
 * Reads what a string or a quoted name holds. A malformed escape is left for the server to find.
 */
final class Quotes {
  private final String text;
  private final int end;
  private final StringBuilder content = new StringBuilder();
  private int at;

  private Quotes(String text, int start, int end) {
    this.text = text;
    this.at = start;
    this.end = end;
  }

  /** The content of the token between the two offsets. */
  static String content(String text, int start, int end, Quoting quoting, char unicodeEscape) {
    if (quoting == Quoting.DOLLAR) {
      int tagLength = text.indexOf('$', start + 1) + 1 - start;
      return text.substring(start + tagLength, Math.max(start + tagLength, end - tagLength));
    }
    String content = new Quotes(text, start, end).unquote(quoting == Quoting.BACKSLASH);
    return quoting == Quoting.UNICODE
        ? new Quotes(content, 0, content.length()).unescapeUnicode(unicodeEscape)
        : content;
  }

  private String unquote(boolean backslashEscapes) {
    while (text.charAt(at) != '\'' && text.charAt(at) != '"') {
      at++; // the prefix
    }
    char quote = text.charAt(at++);
    while (at < end) {
      char c = text.charAt(at++);
      if (c == '\\' && backslashEscapes && at < end) {
        backslashEscape();
      } else if (c != quote) {
        content.append(c);
      } else if (at < end && text.charAt(at) == quote) {
        content.append(text.charAt(at++));
      } else if (at < end) {
        at = Lexer.continuation(text, at) + 1;
      }
    }
    return content.toString();
  }

  /** An octal or hexadecimal escape is a byte, which is a whole character only in ASCII. */
  private void backslashEscape() {
    char c = text.charAt(at++);
    int control = "bfnrt".indexOf(c);
    if (control >= 0) {
      content.append("\b\f\n\r\t".charAt(control));
    } else if (c >= '0' && c <= '7') {
      at--;
      appendCode(8, 3, c);
    } else if (c == 'x' || c == 'u' || c == 'U') {
      appendCode(16, c == 'x' ? 2 : c == 'u' ? 4 : 8, c);
    } else {
      content.append(c);
    }
  }

  private String unescapeUnicode(char escape) {
    while (at < end) {
      char c = text.charAt(at++);
      if (c != escape || at == end) {
        content.append(c);
      } else if (text.charAt(at) == escape) {
        content.append(text.charAt(at++));
      } else if (text.charAt(at) == '+') {
        at++;
        appendCode(16, 6, c);
      } else {
        appendCode(16, 4, c);
      }
    }
    return content.toString();
  }

  private void appendCode(int radix, int mostDigits, char otherwise) {
    int first = at;
    int code = 0;
    while (at < end && at - first < mostDigits && Character.digit(text.charAt(at), radix) >= 0) {
      code = code * radix + Character.digit(text.charAt(at++), radix);
    }
    content.appendCodePoint(at > first && Character.isValidCodePoint(code) ? code : otherwise);
  }
}
