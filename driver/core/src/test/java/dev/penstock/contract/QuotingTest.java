package dev.penstock.contract;

import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuotingTest extends Fixture {
  @Test
  void literalsDoubleTheirQuotesAndBackslashes() {
    assertThat(session.enquoteLiteral("it's")).isEqualTo("'it''s'");
    assertThat(session.enquoteLiteral("a\\'b")).isEqualTo("E'a\\\\''b'");
    assertThat(session.enquoteNCharLiteral("it's")).isEqualTo("N'it''s'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void serverReadsALiteralAsItsTextUnderEitherSetting(String setting) {
    await(execute(session, "set standard_conforming_strings = " + setting));
    for (String text : List.of("", "'", "\\", "\\'", "a\\n'' -- é\n$1")) {
      assertThat(await(value(session, "select " + session.enquoteLiteral(text)))).isEqualTo(text);
      assertThat(await(value(session, "select " + session.enquoteNCharLiteral(text))))
          .isEqualTo(text);
    }
  }

  @Test
  void simpleIdentifierIsAsciiAndShort() {
    assertThat(List.of("a", "Z_9", "a".repeat(128))).allMatch(session::isSimpleIdentifier);
    assertThat(List.of("", "_a", "9a", "é", "a b", "a\n", "a$", "a".repeat(129)))
        .noneMatch(session::isSimpleIdentifier);
  }

  @Test
  void identifierGetsOnePairOfQuotesWhereNeeded() {
    assertThat(session.enquoteIdentifier("plain", false)).isEqualTo("plain");
    assertThat(session.enquoteIdentifier("plain", true)).isEqualTo("\"plain\"");
    assertThat(session.enquoteIdentifier("two words", false)).isEqualTo("\"two words\"");
    assertThat(session.enquoteIdentifier("\"two words\"", true)).isEqualTo("\"two words\"");
    for (String bad : List.of("", "\"", "\"\"", "a\"b", "\"a\"b\"", "a\0", "a".repeat(129))) {
      assertThatIllegalArgumentException()
          .as(bad)
          .isThrownBy(() -> session.enquoteIdentifier(bad, false));
    }
  }

  @Test
  void nullIsRefused() {
    assertEachThrows(
        NullPointerException.class,
        () -> session.enquoteLiteral(null),
        () -> session.enquoteNCharLiteral(null),
        () -> session.isSimpleIdentifier(null),
        () -> session.enquoteIdentifier(null, true));
  }
}
