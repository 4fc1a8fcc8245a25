package dev.penstock.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Money as other values of lc_monetary print it. A test's server may have no locale but C. */
class MoneyCodecTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ($1,234.50)        | 2 | -1234.50
          -1.234,50 €        | 2 | -1234.50
          1 234,50 kr.       | 2 | 1234.50
          CHF- 1’234.50      | 2 | -1234.50
          € 0,05-            | 2 | -0.05
          −0,05 kr           | 2 | -0.05
          ￥-1,234           | 0 | -1234
          KD 1,234.500       | 3 | 1234.500
          """)
  void onlyTheDigitsAndTheSignMatter(String text, int scale, BigDecimal expected) {
    assertThat(new MoneyCodec(scale).parse(text)).isEqualTo(expected);
  }
}
