package dev.penstock.types;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.testkit.PostgresServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.function.Executable;

/** Passes one connection on to the server, and keeps what goes by, a character for each byte. */
final class Tap implements AutoCloseable {
  final StringBuffer sent = new StringBuffer();
  final StringBuffer received = new StringBuffer();
  private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

  Tap(PostgresServer server) throws IOException {
    start(
        () -> {
          try (Socket client = listener.accept();
              Socket upstream = new Socket(server.host(), server.port())) {
            start(() -> pump(upstream, client, received));
            pump(client, upstream, sent);
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  void forget() {
    sent.setLength(0);
    received.setLength(0);
  }

  private static void pump(Socket from, Socket to, StringBuffer log) throws IOException {
    to.setTcpNoDelay(true);
    byte[] buffer = new byte[8192];
    for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
      log.append(new String(buffer, 0, count, ISO_8859_1));
      to.getOutputStream().write(buffer, 0, count);
    }
    to.close();
  }

  private static void start(Executable work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.execute();
              } catch (Throwable closed) {
                // Either end may hang up first.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
