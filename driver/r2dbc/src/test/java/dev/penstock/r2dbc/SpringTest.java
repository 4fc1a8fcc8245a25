package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.data.annotation.Id;
import org.springframework.data.r2dbc.config.AbstractR2dbcConfiguration;
import org.springframework.data.r2dbc.repository.Query;
import org.springframework.data.r2dbc.repository.config.EnableR2dbcRepositories;
import org.springframework.data.repository.reactive.ReactiveCrudRepository;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Spring's DatabaseClient, and Spring Data on r2dbc-pool. */
class SpringTest extends Fixture {
  enum Size {
    SMALL,
    LARGE
  }

  record Parcel(
      @Id Long id,
      String label,
      Size size,
      List<String> tags,
      Instant sent,
      UUID token,
      BigDecimal price,
      ByteBuffer photo) {
    static Parcel named(String label) {
      return new Parcel(null, label, null, null, null, null, null, null);
    }
  }

  interface Parcels extends ReactiveCrudRepository<Parcel, Long> {
    Mono<Parcel> findByLabel(String label);

    @Query("select label from parcel where :label is null or label = :label order by id")
    Flux<String> labels(@Nullable String label);
  }

  static class Depot {
    private final Parcels parcels;

    Depot(Parcels parcels) {
      this.parcels = parcels;
    }

    @Transactional(isolation = Isolation.SERIALIZABLE)
    public Mono<Void> receive(String... labels) {
      return parcels.saveAll(Flux.just(labels).map(Parcel::named)).then();
    }
  }

  @Configuration
  @EnableTransactionManagement
  @EnableR2dbcRepositories(considerNestedRepositories = true)
  static class Application extends AbstractR2dbcConfiguration {
    @Bean(destroyMethod = "dispose")
    @Override
    public ConnectionFactory connectionFactory() {
      return ConnectionFactories.get(url("pool:penstock", SERVER.port()) + "?initialSize=1");
    }

    @Bean
    ReactiveTransactionManager transactions(ConnectionFactory factory) {
      return new R2dbcTransactionManager(factory);
    }

    @Bean
    Depot depot(Parcels parcels) {
      return new Depot(parcels);
    }
  }

  @Test
  void aDatabaseClientBindsByName() {
    DatabaseClient client = DatabaseClient.create(PenstockConnectionFactory.of(OTHER));
    String insert = "insert into item (n) values (:a), (:b)";

    assertThat(
            await(
                client.sql(insert).bind("a", 1).bindNull("b", Integer.class).fetch().rowsUpdated()))
        .isEqualTo(2);
    assertThat(
            await(
                client
                    .sql("select * from item where n in (:ns)")
                    .bind("ns", List.of(1, 2))
                    .fetch()
                    .one()))
        .isEqualTo(Map.of("id", 1, "n", 1));
    assertThatThrownBy(() -> await(client.sql(insert).bind("a", 1).bind("b", 2).then()))
        .isInstanceOf(DuplicateKeyException.class);
  }

  @Test
  void aRepositorySavesFindsAndJoinsTransactions() {
    run(
        """
        create table parcel (id bigserial primary key, label text unique, size text, tags text[],
          sent timestamptz, token uuid, price numeric, photo bytea)
        """);
    try (var context = new AnnotationConfigApplicationContext(Application.class)) {
      Parcels parcels = context.getBean(Parcels.class);
      Depot depot = context.getBean(Depot.class);

      await(depot.receive("a", "b"));
      assertThatThrownBy(() -> await(depot.receive("c", "a")))
          .isInstanceOf(DuplicateKeyException.class);
      assertThat(all(parcels.labels(null))).containsExactly("a", "b");

      Parcel full =
          new Parcel(
              await(parcels.findByLabel("b")).id(),
              "b",
              Size.LARGE,
              List.of("x", "y"),
              Instant.parse("2020-01-02T03:04:05Z"),
              new UUID(1, 2),
              new BigDecimal("1.50"),
              ByteBuffer.wrap(new byte[] {1, 2}));
      await(parcels.save(full));
      assertThat(await(parcels.findById(full.id()))).isEqualTo(full);
      await(parcels.deleteById(full.id()));
      assertThat(await(parcels.count())).isEqualTo(1);
    }
  }
}
