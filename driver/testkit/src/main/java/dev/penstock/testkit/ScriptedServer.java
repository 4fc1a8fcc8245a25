package dev.penstock.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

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
  private final @Nullable SSLContext tls;

  private ScriptedServer(@Nullable SSLContext tls) throws IOException {
    this.tls = tls;
    listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    listener.setSoTimeout(PATIENCE_MILLIS);
  }

  /** Listens on a free port, and declines TLS. */
  public static ScriptedServer start() throws IOException {
    return new ScriptedServer(null);
  }

  /** Listens on a free port, and agrees to TLS, whether a client asks or begins it directly. */
  public static ScriptedServer start(Identity identity) throws IOException {
    return new ScriptedServer(identity.serverContext());
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Returns a URL for this server, with a user and a password. */
  public String url() {
    return "postgresql://script:secret@" + HOST + ":" + port() + "/script";
  }

  /** Waits for a client and reads its StartupMessage, after settling whether to use TLS. */
  public ScriptedConnection accept() throws IOException {
    return acceptRaw().readStartup(tls);
  }

  /** Waits for a client and reads nothing, so that the test can answer its very first bytes. */
  public ScriptedConnection acceptRaw() throws IOException {
    Socket socket = listener.accept();
    accepted.add(socket);
    socket.setSoTimeout(PATIENCE_MILLIS);
    socket.setTcpNoDelay(true);
    return new ScriptedConnection(socket);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : accepted) {
      socket.close();
    }
  }
}
