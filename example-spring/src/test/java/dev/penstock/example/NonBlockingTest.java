package dev.penstock.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingMethod;

/** BlockHound watches Netty's threads and the driver's, from before the service starts. */
@Timeout(120)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NonBlockingTest {
  private static final String EVENT_LOOP = "dev.penstock.internal.net.EventLoop";
  private static final String LOCK = "java.util.concurrent.locks.(Reentrant|Stamped).*";
  private static final Queue<Throwable> FOUND = new ConcurrentLinkedQueue<>();
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static Relay relay;
  private static ConfigurableApplicationContext service;

  @BeforeAll
  static void start() {
    BlockHound.install(
        hound ->
            hound
                .nonBlockingThreadPredicate(
                    others -> others.or(thread -> thread.getName().startsWith("penstock-net-")))
                // The loop may wait for work, but not in the work that it runs from there.
                .allowBlockingCallsInside(EVENT_LOOP, "select")
                .disallowBlockingCallsInside(EVENT_LOOP, "guard")
                .blockingMethodCallback(NonBlockingTest::record));
    PostgresServer server = PostgresServer.shared();
    relay = Relay.to(server.host(), server.port(), Duration.ZERO);
    service =
        SpringApplication.run(
            EchoApplication.class,
            "--penstock.url=" + server.url(relay.port()),
            "--server.address=127.0.0.1",
            "--server.port=0");
  }

  /** A lock parks only when two threads meet at it, like a monitor, which BlockHound passes. */
  private static void record(BlockingMethod method) {
    var call = new Throwable(method + " on " + Thread.currentThread().getName());
    if (Arrays.stream(call.getStackTrace())
        .noneMatch(frame -> frame.getClassName().matches(LOCK))) {
      FOUND.add(call);
    }
  }

  @AfterEach
  void forget() {
    FOUND.clear();
  }

  @AfterAll
  static void stop() {
    service.close();
    relay.close();
  }

  @Test
  @Order(1)
  void nothingBlocksOnAsyncFromTheFirstRequestOrWhenItReconnects() {
    var responses = IntStream.range(0, 200).mapToObj(i -> get("/async/" + i)).toList();
    for (int i = 0; i < responses.size(); i++) {
      assertThat(responses.get(i).join().body()).isEqualTo(Integer.toString(i));
    }
    relay.cutAfterRequestBytes(1);
    assertThat(get("/async/lost").join().statusCode()).isEqualTo(503);
    await().forever().until(() -> get("/async/back").join().body().equals("back"));
    assertThat(FOUND).isEmpty();
  }

  @Test
  void aBlockingCallOnTheDriversThreadIsCaught() {
    service
        .getBean(Database.class)
        .sql("select 1")
        .one(
            row -> {
              LockSupport.parkNanos(1);
              return true;
            })
        .join();
    assertThat(FOUND).anyMatch(call -> call.getMessage().contains("park on penstock-net-"));
  }

  @Test
  void theRouteThatBlocksNettysThreadIsCaught() {
    assertThat(get("/sync/1").join().body()).isEqualTo("1");
    assertThat(FOUND).anyMatch(call -> call.getMessage().contains(" on reactor-http-"));
  }

  private static CompletableFuture<HttpResponse<String>> get(String path) {
    String port = service.getEnvironment().getProperty("local.server.port");
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    return CLIENT.sendAsync(request.build(), BodyHandlers.ofString());
  }
}
