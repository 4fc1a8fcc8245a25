package dev.penstock.loadtest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Answers like the echo service, notes what it was asked, and can misbehave once. */
final class StandInService implements AutoCloseable {
  final List<String> paths = new CopyOnWriteArrayList<>();
  final Set<InetSocketAddress> connections = ConcurrentHashMap.newKeySet();
  private final HttpServer server;
  private volatile int faultyRequest;
  private volatile String fault = "none";

  StandInService() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  void misbehave(int request, String kind) {
    faultyRequest = request;
    fault = kind;
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      paths.add(path);
      connections.add(exchange.getRemoteAddress());
      String val = path.substring(path.lastIndexOf('/') + 1);
      switch (paths.size() == faultyRequest ? fault : "none") {
        case "none" -> send(exchange, 200, val);
        case "body" -> send(exchange, 200, val + "0");
        case "status" -> send(exchange, 503, val);
        case "moved" -> send(exchange, 302, val);
        default -> throw new IOException("hanging up");
      }
    }
  }

  private static void send(HttpExchange exchange, int status, String body) throws IOException {
    exchange.getResponseHeaders().set("Location", "/elsewhere/" + body);
    exchange.sendResponseHeaders(status, body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
  }
}
