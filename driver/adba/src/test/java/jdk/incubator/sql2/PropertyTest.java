package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PropertyTest {
  private final Recorder driver = new Recorder();
  private final Session session = driver.fake(Session.class);

  private record Custom(String name, Class<?> range, Object defaultValue, boolean isSensitive)
      implements SessionProperty {}

  private record Shared(String name, Class<?> range, Object defaultValue, boolean isSensitive)
      implements DataSourceProperty {}

  @Test
  void byDefaultAValueMustBeInTheRange() {
    for (Object value : Arrays.asList(1, "1", null)) {
      assertThat(new Custom("n", Number.class, 0, false).validate(value))
          .isEqualTo(value instanceof Number);
      assertThat(new Shared("n", Number.class, 0, false).validate(value))
          .isEqualTo(value instanceof Number);
      assertThat(new Custom("v", Void.class, null, false).validate(value)).isEqualTo(value == null);
      assertThat(new Shared("v", Void.class, null, false).validate(value)).isEqualTo(value == null);
    }
  }

  @Test
  void standardPropertiesRefuseNegativeAndMistypedValues() {
    assertThat(
            Stream.of(Duration.ZERO, Duration.ofNanos(-1), 5, null)
                .filter(AdbaSessionProperty.NETWORK_TIMEOUT::validate))
        .containsExactly(Duration.ZERO);
    assertThat(
            Stream.<Object>of(0, -1, 5L, null)
                .filter(AdbaDataSourceProperty.MAX_RESOURCES::validate))
        .containsExactly(0);
  }

  @Test
  void configuringOnlyValidatesAndKeepsTheValueOutOfTheMessage() {
    assertThat(AdbaSessionProperty.PASSWORD.configureOperation(session, "secret")).isFalse();
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                AdbaSessionProperty.PASSWORD.configureOperation(
                    session, new StringBuilder("secret")))
        .withMessageContaining("PASSWORD")
        .withMessageNotContaining("secret");
    assertThat(driver.calls).isEmpty();
  }

  @Test
  void aValidatorThatThrowsIsTheCause() {
    SessionProperty throwing =
        new SessionProperty() {
          @Override
          public String name() {
            return "positive";
          }

          @Override
          public Class<?> range() {
            return String.class;
          }

          @Override
          public Object defaultValue() {
            return "1";
          }

          @Override
          public boolean isSensitive() {
            return false;
          }

          @Override
          public boolean validate(Object value) {
            return Integer.parseInt((String) value) > 0;
          }
        };

    assertThatIllegalArgumentException()
        .isThrownBy(() -> throwing.configureOperation(session, "x"))
        .withCauseInstanceOf(NumberFormatException.class);
  }

  @Test
  void aTypeIsNamedAfterItsConstant() {
    assertThat(AdbaType.LONG_VARCHAR.getName()).isEqualTo("LONG_VARCHAR");
  }
}
