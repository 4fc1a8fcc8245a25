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
          alter role a password 'it''s', 'b\\c' , d       | alter role a password ?, ? , d
          select 'it\\'s secret', b                       | select ?
          select E'it\\'s', e'a''\\'b', date'2020'         | select ?, ?, date?
          select $$it's$$, $a$ $$ x $a$, b                | select ?, ?, b
          select 12, -1.5e-3, .5, 0xFF, 1_000             | select ?, -?, ?, ?, ?
          select /* it's */ 'a' -- it's                   | select ?
          /* user=ann */ select a/* 42 */from t           | select a from t
          select a /* open                                | select a
          select /* a /* b */ it's */ 'c'                 | select ?
          select 'open                                    | select ?
          select $a$ open                                 | select ?
          """)
  void literalsAndCommentsAreHidden(String sql, String shown) {
    assertThat(SqlText.masked(sql)).isEqualTo(shown);
  }

  @Test
  void aLongTextIsCutWithoutShowingALiteral() {
    for (String start : new String[] {"'", "e'", "$$"}) {
      String sql = start + "a''".repeat(100_000);
      assertThat(SqlText.masked(sql)).isEqualTo("?");
      assertThat(SqlText.operation(sql)).isEqualTo("OTHER");
    }
  }

  @Test
  void aLongCommentTakesNoRoom() {
    String sql = "/*" + "secret ".repeat(1000) + "*/ select " + "a, ".repeat(2000);
    assertThat(SqlText.masked(sql)).startsWith("select a, a").hasSize(4096);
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
