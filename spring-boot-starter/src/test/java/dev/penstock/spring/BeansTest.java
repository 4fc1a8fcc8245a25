package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.WITH_URL;
import static dev.penstock.spring.Applications.select;
import static dev.penstock.spring.Applications.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.type.JacksonJson;
import dev.penstock.type.JsonCodec;
import jdk.incubator.sql2.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class BeansTest {
  public record Parcel(String shipTo) {}

  private static final ObjectMapper KEBAB_CASE_JACKSON_2 =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

  @Test
  void theDataSourceIsTheDatabases() {
    WITH_URL.run(
        context ->
            assertThat(context.getBean(DataSource.class))
                .isSameAs(context.getBean(Database.class).dataSource()));
  }

  @Test
  void aCustomizerHasTheLastWord() {
    WITH_URL
        .withPropertyValues("penstock.max-connections=3")
        .withBean(DatabaseCustomizer.class, () -> builder -> builder.maxConnections(4))
        .run(context -> assertThat(context.getBean(Database.class).stats().max()).isEqualTo(4));
  }

  @Test
  void theApplicationsOwnBeansWin() {
    try (Database own = Penstock.connect(SERVER.url())) {
      WITH_URL
          .withBean(DataSource.class, own::dataSource)
          .run(context -> assertThat(context.getBean(DataSource.class)).isSameAs(own.dataSource()));
    }
    Database own = Penstock.connect(SERVER.url());
    WITH_URL
        .withBean(Database.class, () -> own)
        .run(
            context -> {
              assertThat(context.getBean(Database.class)).isSameAs(own);
              assertThat(context.getBean(DataSource.class)).isSameAs(own.dataSource());
              assertThat(context).hasBean("penstockHealthIndicator");
            });
  }

  @Test
  void twoDatabasesOfTheApplicationsOwnAreLeftAlone() {
    WITH_URL
        .withBean("north", Database.class, () -> Penstock.connect(SERVER.url()))
        .withBean("south", Database.class, () -> Penstock.connect(SERVER.url()))
        .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(DataSource.class));
  }

  @Test
  void jsonGoesThroughTheApplicationsMapper() {
    var jackson3 =
        with(JacksonAutoConfiguration.class)
            .withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE");
    assertJsonKey(WITH_URL, "shipTo");
    assertJsonKey(jackson3, "ship_to");
    assertJsonKey(WITH_URL.withBean(ObjectMapper.class, () -> KEBAB_CASE_JACKSON_2), "ship-to");
    assertJsonKey(
        jackson3.withBean(JsonCodec.class, () -> JacksonJson.of(KEBAB_CASE_JACKSON_2)), "ship-to");
  }

  @Test
  void aJsonMapperIsFoundBesideAnotherMapper() {
    JsonMapper json =
        JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE).build();
    assertJsonKey(
        WITH_URL
            .withBean("json", JsonMapper.class, () -> json)
            .withBean("other", ObjectMapper.class, () -> KEBAB_CASE_JACKSON_2),
        "ship_to");
  }

  private static void assertJsonKey(ApplicationContextRunner application, String key) {
    application.run(
        context ->
            assertThat(select(context, "$1::jsonb", new Parcel("Leeds")))
                .isEqualTo("{\"%s\": \"Leeds\"}", key));
  }
}
