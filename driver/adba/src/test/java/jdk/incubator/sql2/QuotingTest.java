package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotingTest {
  private final Session session = new Recorder().fake(Session.class);

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "``, '', N''",
        "it's, 'it''s', N'it''s'",
        "E😀, 'E😀', N'E😀'",
        "a\\'b, E'a\\\\''b', NCHAR E'a\\\\''b'"
      })
  void quotesLiterals(String value, String literal, String national) {
    assertThat(session.enquoteLiteral(value)).isEqualTo(literal);
    assertThat(session.enquoteNCharLiteral(value)).isEqualTo(national);
  }

  @ParameterizedTest
  @CsvSource({
    "a_1, a_1, \"a_1\"",
    "_a, \"_a\", \"_a\"",
    "1a, \"1a\", \"1a\"",
    "é, \"é\", \"é\"",
    "a b, \"a b\", \"a b\"",
    "\"a\", \"a\", \"a\""
  })
  void quotesIdentifiers(String name, String ifNeeded, String always) {
    assertThat(session.enquoteIdentifier(name, false)).isEqualTo(ifNeeded);
    assertThat(session.enquoteIdentifier(name, true)).isEqualTo(always);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\"", "\"\"", "a\"b", "\"a", "\"a\"b\"", "a\0"})
  void refusesNamesThatCannotBeQuoted(String name) {
    assertThat(session.isSimpleIdentifier(name)).isFalse();
    assertThatIllegalArgumentException().isThrownBy(() -> session.enquoteIdentifier(name, false));
  }

  @Test
  void aNameHasAtMost128Characters() {
    String longest = "a".repeat(128);

    assertThat(session.enquoteIdentifier(longest, false)).isEqualTo(longest);
    assertThat(session.enquoteIdentifier('"' + longest + '"', true)).hasSize(130);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> session.enquoteIdentifier(longest + "a", false));
  }

  @Test
  void refusesNull() {
    assertThatNullPointerException().isThrownBy(() -> session.enquoteLiteral(null));
    assertThatNullPointerException().isThrownBy(() -> session.enquoteNCharLiteral(null));
    assertThatNullPointerException().isThrownBy(() -> session.enquoteIdentifier(null, true));
    assertThatNullPointerException().isThrownBy(() -> session.isSimpleIdentifier(null));
  }
}
