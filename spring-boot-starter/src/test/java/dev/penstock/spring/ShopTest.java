package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import dev.penstock.Penstock;
import dev.penstock.api.Database;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.data.annotation.Id;
import org.springframework.data.r2dbc.repository.config.EnableR2dbcRepositories;
import org.springframework.data.repository.reactive.ReactiveCrudRepository;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A WebFlux application with tenants, Flyway, a repository and the Reactor client. */
@Timeout(120)
class ShopTest {
  record Purchase(@Id Long id, String buyer) {}

  record Line(long purchase, String item) {}

  interface Purchases extends ReactiveCrudRepository<Purchase, Long> {}

  @RestController
  static class Till {
    private final Purchases purchases;
    private final ReactiveDatabase db;

    Till(Purchases purchases, ReactiveDatabase db) {
      this.purchases = purchases;
      this.db = db;
      db.sql("table audit").count().block(); // which only the migration has made
    }

    @Transactional
    @GetMapping("/buy/{item}")
    public Mono<Long> buy(@PathVariable("item") String item) {
      return db.sql("insert into audit values ('buying')")
          .count()
          .then(purchases.save(new Purchase(null, "Ada")))
          .delayElement(Duration.ofMillis(1))
          .flatMap(
              saved ->
                  db.copyIn("line", Line.class, List.of(new Line(saved.id(), "bag")))
                      .then(db.sql("insert into line values ($1, $2)", saved.id(), item).count()))
          .then(purchases.count());
    }

    @GetMapping("/report")
    public Flux<String> report() {
      return db.sql("select pg_sleep(600)::text").all(String.class);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableR2dbcRepositories(considerNestedRepositories = true)
  @Import(Till.class)
  static class Shop {
    @Bean
    WebFilter tenants() {
      return (exchange, chain) ->
          chain
              .filter(exchange)
              .contextWrite(
                  ReactiveDatabase.setting(
                      "app.tenant", exchange.getRequest().getHeaders().getFirst("Tenant")));
    }

    @Bean
    SpanHandler recorder() {
      return new SpanHandler() {
        @Override
        public boolean end(TraceContext context, MutableSpan span, Cause cause) {
          return SPANS.add(span);
        }
      };
    }
  }

  private static final Queue<MutableSpan> SPANS = new ConcurrentLinkedQueue<>();

  private static ConfigurableApplicationContext shop;
  private static Database owner;
  private static int port;

  @BeforeAll
  static void start() throws IOException {
    // A superuser would pass the tenants' policy by.
    try (Database db = Penstock.connect(SERVER.url())) {
      db.script("create role clerk login password 'till'").join();
      db.script("create database tenants owner clerk").join();
    }
    owner = Penstock.builder().url(SERVER.url()).option("dbname", "tenants").build();
    shop =
        new SpringApplicationBuilder(Shop.class)
            .properties(Applications.flywayRecipe("tenants", "clerk", "till").strip().split("\\R"))
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "server.shutdown=immediate",
                "spring.flyway.locations=classpath:shop",
                "spring.docker.compose.enabled=false",
                "management.tracing.sampling.probability=1")
            .run();
    port = shop.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  @AfterAll
  static void stop() {
    shop.close();
    owner.close();
  }

  /** Makes a request, and checks that its statements are one trace. */
  private static HttpResponse<String> buy(String tenant, String item, int statements)
      throws Exception {
    SPANS.clear();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/buy/" + item))
            .header("Tenant", tenant)
            .build();
    HttpResponse<String> response =
        HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());

    await().until(() -> SPANS.stream().anyMatch(span -> span.name().contains("/buy")));
    MutableSpan root =
        SPANS.stream().filter(span -> span.name().contains("/buy")).findFirst().orElseThrow();
    assertThat(SPANS.stream().filter(span -> span.tag("db.system.name") != null))
        .hasSize(statements)
        .allMatch(
            span -> root.id().equals(span.parentId()) && root.traceId().equals(span.traceId()));
    return response;
  }

  private static String stored() {
    String counts =
        "select concat_ws(' ', (select count(*) from audit), (select count(*) from purchase), (select count(*) from line))";
    return owner.sql(counts).one(String.class).join();
  }

  @Test
  void aRollbackUndoesAllInOneTraceAndEachTenantSeesItsOwn() throws Exception {
    assertThat(buy("acme", "unknown", 4).statusCode()).isEqualTo(500);
    assertThat(stored()).isEqualTo("0 0 0");

    assertThat(buy("acme", "tea", 5).body()).isEqualTo("1");
    assertThat(buy("acme", "tea", 5).body()).isEqualTo("2");
    assertThat(buy("zeta", "tea", 5).body()).isEqualTo("1");
    assertThat(stored()).isEqualTo("3 3 6");
  }

  @Test
  void aClientThatHangsUpFreesTheServer() throws IOException {
    var sleepers = owner.sql("select from pg_stat_activity where wait_event = 'PgSleep'");
    try (Socket client = new Socket("127.0.0.1", port)) {
      client
          .getOutputStream()
          .write(
              "GET /report HTTP/1.1\r\nHost: shop\r\nTenant: acme\r\n\r\n"
                  .getBytes(StandardCharsets.US_ASCII));
      await().until(() -> sleepers.count().join() == 1);
    }

    await()
        .until(
            () ->
                sleepers.count().join() == 0
                    && SPANS.stream().anyMatch(span -> span.tag("db.system.name") != null));
  }
}
