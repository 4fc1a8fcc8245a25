package dev.penstock.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A stand-in for PostgreSQL on loopback that says only what a test tells it to, when it is told. It
 * has no thread: the test plays the server, and any wait for the client ends after ten seconds.
 *
 * <pre>{@code
 * ScriptedConnection client = server.accept().logIn();
 * ScriptedQuery first = client.expect("select 1");
 * client.expect("select 2"); // nothing has been answered, so this one was pipelined
 * first.answer("1");
 * client.hangUp();
 * }</pre>
 */
public final class ScriptedServer implements AutoCloseable {
  private static final int PATIENCE_MILLIS = 10_000;
  private static final String HOST = "127.0.0.1";

  private final ServerSocket listener;
  private final List<Socket> accepted = new CopyOnWriteArrayList<>();

  private ScriptedServer(ServerSocket listener) {
    this.listener = listener;
  }

  /** Listens on a free port. */
  public static ScriptedServer start() throws IOException {
    var listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    listener.setSoTimeout(PATIENCE_MILLIS);
    return new ScriptedServer(listener);
  }

  /** Returns a URL for this server, with a user and a password. */
  public String url() {
    return "postgresql://script:secret@" + HOST + ":" + listener.getLocalPort() + "/script";
  }

  /** Waits for a client and reads its StartupMessage, declining TLS if it asks. */
  public ScriptedConnection accept() throws IOException {
    Socket socket = listener.accept();
    accepted.add(socket);
    socket.setSoTimeout(PATIENCE_MILLIS);
    socket.setTcpNoDelay(true);
    return ScriptedConnection.afterStartup(socket);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : accepted) {
      socket.close();
    }
  }
}
