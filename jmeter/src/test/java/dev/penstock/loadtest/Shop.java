package dev.penstock.loadtest;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The site that shop.jmx loads. Its times vary, /home redirects, and every third /pay fails. */
final class Shop implements AutoCloseable {
  static final Path PLAN = Path.of("src/test/resources/shop.jmx").toAbsolutePath();

  final List<String> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger payments = new AtomicInteger();
  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final HttpServer server;

  Shop() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", this::answer);
    server.setExecutor(workers);
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.add(exchange.getRequestURI().toString());
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(requests.size() * 7 % 11));
      int status =
          switch (exchange.getRequestURI().getPath()) {
            case "/home" -> 302;
            case "/pay" -> payments.incrementAndGet() % 3 == 0 ? 503 : 200;
            default -> 200;
          };
      exchange.getResponseHeaders().set("Location", "/welcome");
      exchange.sendResponseHeaders(status, -1);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    workers.shutdown();
  }
}
