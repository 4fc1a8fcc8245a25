package dev.penstock.internal.sql;

/** The kinds of token that the {@link Lexer} tells apart. */
public enum Token {
  /** A keyword, or a name without quotes. */
  WORD,
  /** A name in double quotes. */
  QUOTED_NAME,
  /** A string of any kind, with its prefix and the parts that continue it on later lines. */
  STRING,
  NUMBER,
  /** A dollar sign and a number, such as {@code $1}. */
  PLACEHOLDER,
  COMMENT,
  /** One character of punctuation, or of an operator. */
  SYMBOL,
  /** The end of the text. */
  END
}
