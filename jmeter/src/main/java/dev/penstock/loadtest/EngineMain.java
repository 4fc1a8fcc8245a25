package dev.penstock.loadtest;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.rmi.registry.LocateRegistry;
import java.rmi.server.RMIServerSocketFactory;
import org.apache.jmeter.engine.RemoteJMeterEngineImpl;
import org.apache.jmeter.rmi.RmiUtils;
import org.apache.jmeter.util.JMeterUtils;

/** Starts JMeter's remote engine, with this module's listener on its class path. */
final class EngineMain {
  private EngineMain() {}

  /** Takes the folder that holds the plan, and the address to listen at. */
  public static void main(String[] args) throws InterruptedException {
    try {
      JMeterHome.load(Path.of(args[0]));
      int port = start(Rmi.address(args[1]));
      System.out.println("Ready: --engines " + args[1].replaceFirst("(:\\d+)?$", ":" + port));
    } catch (LoadTestException e) {
      fail(String.valueOf(e.getMessage()));
    } catch (IOException e) {
      fail(
          "Cannot listen at %s (%s). Give an address of this machine, with a port that is free, as the next one must be."
              .formatted(args[1], Rmi.reason(e)));
    }
  }

  private static int start(InetSocketAddress address) throws IOException, InterruptedException {
    if (address.getAddress().isAnyLocalAddress()) {
      throw new LoadTestException("Give the one address at which jmeter/run reaches this machine.");
    }
    if (!Files.exists(Rmi.key())) {
      Rmi.createKey(Rmi.key());
      System.out.println("Made " + Rmi.key() + ". Copy it into the clones on the other machines.");
    }
    Rmi.listenAt(address.getAddress().getHostAddress());
    // Frees the engine if the controller's machine vanishes in the middle of a call.
    System.setProperty("sun.rmi.transport.tcp.responseTimeout", "120000");
    int port = address.getPort();
    JMeterUtils.setProperty("server.rmi.localport", Integer.toString(port == 0 ? 0 : port + 1));
    // If JMeter finds the registry's port taken, it joins whatever listens there.
    JMeterUtils.setProperty("server.rmi.create", "false");
    ServerSocket socket = RmiUtils.createServerSocketFactory().createServerSocket(port);
    RMIServerSocketFactory bound = unused -> socket;
    LocateRegistry.createRegistry(
        socket.getLocalPort(), RmiUtils.createClientSocketFactory(), bound);
    RemoteJMeterEngineImpl.startServer(socket.getLocalPort());
    return socket.getLocalPort();
  }

  private static void fail(String reason) {
    System.err.println("jmeter/engine: " + reason);
    System.exit(1);
  }
}
