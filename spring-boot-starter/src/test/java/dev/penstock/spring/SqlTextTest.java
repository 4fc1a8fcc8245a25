package dev.penstock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlTextTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select a1, "it's 2", é3$x$ from t where b = $12 | select a1, "it's 2", é3$x$ from t where b = $12
          alter role a password 'it''s', 'b\\' , c        | alter role a password ?, ? , c
          select E'it\\'s', e'a''\\'b', date'2020'         | select ?, ?, date?
          select $$it's$$, $a$ $$ x $a$, b                | select ?, ?, b
          select 12, -1.5e-3, .5, 0xFF, 1_000             | select ?, -?, ?, ?, ?
          select /* it's */ 'a' -- it's                   | select /* it's */ ? -- it's
          select /* a /* b */ it's */ 'c'                 | select ?
          select 'open                                    | select ?
          select $a$ open                                 | select ?
          """)
  void literalsAreHidden(String sql, String shown) {
    assertThat(SqlText.withoutLiterals(sql)).isEqualTo(shown);
  }

  @Test
  void aLongTextIsCutWithoutShowingALiteral() {
    for (String start : new String[] {"'", "e'", "$$", "/*"}) {
      String sql = start + "a''".repeat(100_000);
      assertThat(SqlText.withoutLiterals(sql)).isEqualTo("?");
      assertThat(SqlText.operation(sql)).isEqualTo("OTHER");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "' /* why */ (Select 1)', SELECT",
    "'-- why\n\tinsert into t', INSERT",
    "selection, OTHER",
    "'', OTHER"
  })
  void theOperationIsAKnownFirstKeyword(String sql, String operation) {
    assertThat(SqlText.operation(sql)).isEqualTo(operation);
  }
}
