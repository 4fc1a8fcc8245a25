package dev.penstock.faults;

import dev.penstock.api.Database;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;

/**
 * Passes plain connections on to the server, and rewrites its replies message by message. A client
 * may rightly wait for what a rewrite has lost, so it can be hung up on when the server falls
 * quiet.
 */
final class Tamperer implements AutoCloseable {
  /** One of the server's messages. */
  record Message(char type, byte[] body) {
    byte[] framed() {
      return ByteBuffer.allocate(5 + body.length)
          .put((byte) type)
          .putInt(4 + body.length)
          .put(body)
          .array();
    }
  }

  private interface Pump {
    void run() throws IOException;
  }

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final Function<Message, byte[]> rewrite;
  private final int quietMillis;

  /** A zero for {@code quietMillis} never hangs up. */
  Tamperer(Function<Message, byte[]> rewrite, int quietMillis) throws IOException {
    this.rewrite = rewrite;
    this.quietMillis = quietMillis;
    spawn(
        () -> {
          while (true) {
            Socket client = listener.accept();
            spawn(() -> serve(client));
          }
        });
  }

  Database.Builder builder() {
    return Site.builder(Transport.PLAIN, listener.getLocalPort()).maxConnections(1);
  }

  private void serve(Socket client) throws IOException {
    try (client;
        var server = new Socket(Site.server.host(), Site.server.port())) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      spawn(
          () -> {
            try (server) {
              client.getInputStream().transferTo(server.getOutputStream());
            }
          });
      var in = new DataInputStream(new BufferedInputStream(server.getInputStream()));
      var out = new BufferedOutputStream(client.getOutputStream());
      while (true) {
        char type = (char) in.readUnsignedByte();
        var message = new Message(type, in.readNBytes(in.readInt() - 4));
        byte[] rewritten = rewriteInTurn(message);
        if (!Arrays.equals(rewritten, message.framed())) {
          server.setSoTimeout(quietMillis);
        }
        out.write(rewritten);
        if (in.available() == 0) {
          out.flush();
        }
      }
    }
  }

  private synchronized byte[] rewriteInTurn(Message message) {
    return rewrite.apply(message);
  }

  private static void spawn(Pump pump) {
    Runnable untilClosed =
        () -> {
          try {
            pump.run();
          } catch (IOException closed) {
            // Either end may hang up first.
          }
        };
    var thread = new Thread(untilClosed, "tamperer");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
