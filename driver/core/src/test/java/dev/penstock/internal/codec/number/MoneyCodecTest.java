package dev.penstock.internal.codec.number;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.codec.base.ConversionException;
import java.math.BigDecimal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Money that was printed under another lc_monetary than the one that the driver knows. */
class MoneyCodecTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ($1,234.50)        | -1234.50
          -1.234,50 €        | -1234.50
          1 234,50 kr.       | 1234.50
          CHF- 1’234.50      | -1234.50
          € 0,05-            | -0.05
          −0,05 kr           | -0.05
          ￥-234             | -234
          """)
  void textThatShowsItsScaleIsRead(String text, BigDecimal expected) {
    assertThat(new MoneyCodec(MoneyFormat.PLAIN).parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"￥1,234", "1,234 KD"})
  void threeLastDigitsAreNotGuessedAt(String text) {
    assertThatThrownBy(() -> new MoneyCodec(MoneyFormat.PLAIN).parse(text))
        .isInstanceOf(ConversionException.class)
        .hasMessageContaining("lc_monetary");
  }
}
