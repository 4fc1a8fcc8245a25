package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.WITHOUT_URL;
import static dev.penstock.spring.Applications.WITH_URL;
import static dev.penstock.spring.Applications.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.util.Throwables.getStackTrace;

import dev.penstock.api.Database;
import java.util.Map;
import jdk.incubator.sql2.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class PropertiesTest {
  @Test
  void propertiesBeatTheUrl() {
    WITHOUT_URL
        .withPropertyValues(
            "penstock.url=postgresql://nobody:wrong@%s:%d/%s?max_resources=7&application_name=url"
                .formatted(SERVER.host(), SERVER.port(), SERVER.database()),
            "penstock.username=" + SERVER.user(),
            "penstock.password=" + SERVER.password(),
            "penstock.maxConnections=3",
            "penstock.acquire-timeout=4s",
            "penstock.options.application-name=shop",
            "penstock.settings.statement_timeout=5s",
            "penstock.settings.lock-timeout=6s",
            "penstock.settings.shop.tenant_id=north")
        .run(
            context -> {
              Map.of(
                      "application_name", "shop",
                      "statement_timeout", "5s",
                      "lock_timeout", "6s",
                      "shop.tenant_id", "north")
                  .forEach(
                      (name, value) ->
                          assertThat(select(context, "current_setting($1)", name))
                              .isEqualTo(value));
              assertThat(context.getBean(Database.class).stats().max()).isEqualTo(3);
              assertThat(context.getBean(PenstockProperties.class).toString())
                  .doesNotContain(SERVER.password());
            });
  }

  @Test
  void emptyPropertiesLeaveTheUrlInCharge() {
    WITHOUT_URL
        .withPropertyValues(
            "penstock.url=" + SERVER.url() + "?max_resources=7",
            "penstock.password=",
            "penstock.options=")
        .run(
            context -> {
              assertThat(select(context, "current_user")).isEqualTo(SERVER.user());
              assertThat(context.getBean(Database.class).stats().max()).isEqualTo(7);
            });
  }

  @Test
  void withoutAUrlThereIsNoDatabase() {
    WITHOUT_URL.run(
        context ->
            assertThat(context).doesNotHaveBean(Database.class).doesNotHaveBean(DataSource.class));
  }

  @Test
  void variablesWorkAndUnknownOnesPass() {
    withVariables(
            WITHOUT_URL,
            Map.of(
                "PENSTOCK_URL", SERVER.url(),
                "PENSTOCK_OPTIONS_APPLICATION_NAME", "shop",
                "PENSTOCK_OPTIONS_OPTIONS", "-c lock_timeout=6s",
                "PENSTOCK_SERVICE_PORT", "80"))
        .run(
            context -> {
              assertThat(select(context, "current_setting('application_name')")).isEqualTo("shop");
              assertThat(select(context, "current_setting('lock_timeout')")).isEqualTo("6s");
            });
  }

  @Test
  void aVariableThatWouldSetAnotherSettingIsRefused() {
    withVariables(WITH_URL, Map.of("PENSTOCK_SETTINGS_STATEMENT_TIMEOUT", "5s"))
        .run(context -> assertThat(context).getFailure().hasMessageContaining("statement.timeout"));
  }

  @ParameterizedTest
  @ExtendWith(OutputCaptureExtension.class)
  @CsvSource({
    "postgresql://,                      penstock.pasword=hunter2,          no property penstock.pasword",
    "postgresql://,                      penstock.url.main=hunter2,         no property penstock.url.main",
    "postgresql://,                      penstock.options=password=hunter2, penstock.options.*",
    "postgresql://,                      penstock.options.pasword=hunter2,  Did you mean password?",
    "postgresql://a:hunter2@/,           penstock.max-connections=0,        penstock.max-connections",
    "postgresql://a:hunter2@/,           penstock.max-connections=many,     penstock.max-connections",
    "postgresql://a:hunter2@/,           penstock.acquire-timeout=-1s,      penstock.acquire-timeout",
    "postgresql://a:hunter2@/,           penstock.shutdown-timeout=0,       shutdown-timeout must be",
    "postgresql://a:hunter2@/?sslmod=on, penstock.username=a,               Did you mean sslmode?",
    "mysql://a:hunter2@/,                penstock.username=a,               penstock.url",
    "postgresql://a:hunter2@/${NO_SUCH}, penstock.username=a,               variable that is not set",
    "postgresql://a:hunter2@/,           penstock.settings.a.b=${NO_SUCH},  settings.a.b names a",
    "postgresql://a:hunter2@/,           penstock.options.host=${NO_SUCH},  options.host names a",
    "'',                                 penstock.password=hunter2,         penstock.url is empty",
  })
  void aMistakeStopsTheStartAndShowsNoPassword(
      String url, String property, String message, CapturedOutput output) {
    var application =
        new SpringApplicationBuilder(PenstockAutoConfiguration.class).web(WebApplicationType.NONE);
    assertThatException()
        .isThrownBy(() -> application.run("--penstock.url=" + url, "--" + property))
        .satisfies(e -> assertThat(getStackTrace(e)).doesNotContain("hunter2"));
    assertThat(output).contains("APPLICATION FAILED TO START", message).doesNotContain("hunter2");
  }

  private static ApplicationContextRunner withVariables(
      ApplicationContextRunner application, Map<String, Object> variables) {
    var source = new SystemEnvironmentPropertySource("test-systemEnvironment", variables);
    return application.withInitializer(
        context -> context.getEnvironment().getPropertySources().addFirst(source));
  }
}
