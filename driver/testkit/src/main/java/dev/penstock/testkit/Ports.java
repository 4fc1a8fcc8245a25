package dev.penstock.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Finds a loopback port for a program that cannot choose its own. */
final class Ports {
  private static final int ATTEMPTS = 5;

  private Ports() {}

  static int launchOnFree(Launch launch) throws IOException {
    for (int attempt = 1; ; attempt++) {
      int port;
      try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = probe.getLocalPort();
      }
      try {
        launch.on(port);
        return port;
      } catch (IOException e) {
        // Another program may take the port between the probe and the launch.
        if (attempt == ATTEMPTS || !String.valueOf(e.getMessage()).contains("already in use")) {
          throw e;
        }
      }
    }
  }

  interface Launch {
    void on(int port) throws IOException;
  }
}
