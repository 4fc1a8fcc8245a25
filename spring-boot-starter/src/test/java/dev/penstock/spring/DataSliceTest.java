package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.type.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.data.r2dbc.test.autoconfigure.DataR2dbcTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.annotation.Id;
import org.springframework.data.r2dbc.core.R2dbcEntityTemplate;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** Boot's slice for Spring Data R2DBC, which leaves out all that does not list itself for it. */
@Timeout(60)
@DataR2dbcTest(properties = "spring.docker.compose.enabled=false")
class DataSliceTest {
  @Configuration(proxyBeanMethods = false)
  @AutoConfigurationPackage(basePackages = "none")
  static class Application {}

  record Memo(@Id Integer id, Json body) {}

  @DynamicPropertySource
  static void server(DynamicPropertyRegistry properties) {
    properties.add("penstock.url", SERVER::url);
  }

  @Test
  void itRunsOnTheStartersUrl(
      @Autowired R2dbcEntityTemplate template, @Autowired ReactiveDatabase db) {
    db.script("create table memo (id serial primary key, body jsonb)").block();

    template.insert(new Memo(null, Json.ofText("{\"a\": 1}"))).block();

    assertThat(template.select(Memo.class).one().block())
        .isEqualTo(new Memo(1, Json.ofText("{\"a\": 1}")));
  }
}
