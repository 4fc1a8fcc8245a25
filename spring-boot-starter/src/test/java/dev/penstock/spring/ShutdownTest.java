package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static dev.penstock.spring.Applications.WITH_URL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.awaitility.Awaitility.await;

import dev.penstock.api.Database;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.server.Shutdown;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.boot.web.server.reactive.context.AnnotationConfigReactiveWebServerApplicationContext;
import org.springframework.http.server.reactive.HttpHandler;
import reactor.core.publisher.Mono;

@Timeout(60)
@ExtendWith(OutputCaptureExtension.class)
class ShutdownTest {
  static final class LastWords implements DisposableBean {
    private final Database db;
    private CompletableFuture<String> said;

    LastWords(Database db) {
      this.db = db;
    }

    @Override
    public void destroy() {
      said = db.sql("select 'bye' from pg_sleep(0.1)").one(String.class);
    }
  }

  @Test
  void workThatABeanSubmitsAsItIsDestroyedFinishes() {
    WITH_URL
        .withBean(LastWords.class)
        .run(
            context -> {
              LastWords words = context.getBean(LastWords.class);
              context.close();
              assertThat(words.said.join()).isEqualTo("bye");
              assertThatException()
                  .isThrownBy(() -> words.db.sql("select 1").count().join())
                  .withMessageContaining("closed");
            });
  }

  @Test
  void aRequestThatIsBeingDrainedCanStillQuery(CapturedOutput output) {
    var arrived = new CompletableFuture<Boolean>();
    var draining = new CompletableFuture<Database>();
    HttpHandler handler =
        (request, response) -> {
          arrived.complete(true);
          return response.writeWith(
              Mono.fromFuture(
                      draining.thenCompose(db -> db.sql("select 'late'::bytea").one(byte[].class)))
                  .map(response.bufferFactory()::wrap));
        };
    var server = new NettyReactiveWebServerFactory(0);
    server.setAddress(InetAddress.getLoopbackAddress());
    server.setShutdown(Shutdown.GRACEFUL);

    new ReactiveWebApplicationContextRunner(
            AnnotationConfigReactiveWebServerApplicationContext::new)
        .withConfiguration(AutoConfigurations.of(PenstockAutoConfiguration.class))
        .withPropertyValues("penstock.url=" + SERVER.url())
        .withBean(NettyReactiveWebServerFactory.class, () -> server)
        .withBean(HttpHandler.class, () -> handler)
        .run(
            context -> {
              Database db = context.getBean(Database.class);
              var web = (WebServerApplicationContext) context.getSourceApplicationContext();
              URI uri = URI.create("http://localhost:" + web.getWebServer().getPort());
              var response =
                  HttpClient.newHttpClient()
                      .sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString());
              arrived.get();
              var closed = CompletableFuture.runAsync(context::close);
              await()
                  .forever()
                  .until(() -> output.getAll().contains("Commencing graceful shutdown"));
              draining.complete(db);
              assertThat(response.get().body()).isEqualTo("late");
              closed.get();
            });
  }

  @Test
  void workThatDoesNotEndHoldsShutdownOnlyUntilTheTimeout(CapturedOutput output) {
    var never = new CompletableFuture<Boolean>();
    WITH_URL
        .withPropertyValues("penstock.shutdown-timeout=50ms")
        .run(
            context -> {
              var stuck = context.getBean(Database.class).transaction(tx -> never);
              context.close();
              assertThat(stuck).isNotDone();
              assertThat(output).contains("raise penstock.shutdown-timeout");
              never.complete(true);
              assertThat(stuck.get()).isTrue();
            });
  }

  @Test
  void anUnfinishedSessionDoesNotKeepTheJvmAlivePastTheTimeout() {
    var never = new CompletableFuture<Integer>();
    WITH_URL
        .withPropertyValues("penstock.shutdown-timeout=50ms")
        .run(
            context -> {
              Session session = context.getBean(DataSource.class).getSession();
              var stuck = session.rowOperation("select $1").set("$1", never).submit();
              context.close();
              await().until(() -> session.getSessionLifecycle() == Session.Lifecycle.CLOSING);
              assertThat(Thread.getAllStackTraces().keySet())
                  .filteredOn(thread -> thread.getName().startsWith("penstock"))
                  .isNotEmpty()
                  .allMatch(Thread::isDaemon);
              never.complete(1);
              stuck.getCompletionStage().toCompletableFuture().get();
            });
  }
}
