package jdk.incubator.sql2;

import java.util.regex.Pattern;

/** PostgreSQL's quoting of literals and names. */
final class Quoting {
  private static final int LONGEST_NAME = 128;
  private static final Pattern SIMPLE_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_]*");

  private Quoting() {}

  static String literal(String value) {
    String quoted = "'" + value.replace("'", "''") + "'";
    // What a backslash means in a plain literal depends on standard_conforming_strings.
    return value.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted;
  }

  static String nationalLiteral(String value) {
    String literal = literal(value);
    // NE'...' is not SQL. The server reads N as short for the type name NCHAR.
    return (literal.startsWith("E") ? "NCHAR " : "N") + literal;
  }

  static boolean isSimple(String name) {
    return name.length() <= LONGEST_NAME && SIMPLE_NAME.matcher(name).matches();
  }

  static String identifier(String identifier) {
    boolean quoted =
        identifier.length() > 1 && identifier.startsWith("\"") && identifier.endsWith("\"");
    String name = quoted ? identifier.substring(1, identifier.length() - 1) : identifier;
    if (name.isEmpty() || name.length() > LONGEST_NAME) {
      throw new IllegalArgumentException(
          "An identifier needs 1 to " + LONGEST_NAME + " characters, not " + name.length());
    }
    if (name.contains("\"") || name.contains("\0")) {
      throw new IllegalArgumentException("An identifier cannot hold a double quote or a NUL");
    }
    return '"' + name + '"';
  }
}
