package dev.penstock.loadtest;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.rmi.server.UnicastRemoteObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.jmeter.rmi.RmiUtils;

/** Spreads each run over remote engines. They divide its threads, and start together. */
record Engines(List<RemoteEngine> engines, Duration patience) {
  /** Keeps the engines' values apart, so that an answer to another engine's request is wrong. */
  private static final long VALUES_EACH = 1_000_000_000;

  static Engines connect(List<String> names, Duration patience) throws InterruptedException {
    if (names.stream().map(Rmi::address).distinct().count() < names.size()) {
      throw new LoadTestException("An engine is named twice. Name each once.");
    }
    if (!Files.exists(Rmi.key())) {
      throw new LoadTestException(
          Rmi.key() + " is missing. Start an engine with jmeter/engine, and copy its key here.");
    }
    var engines = new ArrayList<RemoteEngine>();
    for (String name : names) {
      engines.add(RemoteEngine.connect(name, patience));
    }
    var connected = new Engines(engines, patience);
    Rmi.listenAt(connected.ourAddress().getHostAddress());
    return connected;
  }

  /** Where the engines reach this machine. It is a loopback address only if they all run here. */
  InetAddress ourAddress() {
    return engines.stream()
        .map(RemoteEngine::ourAddress)
        .min(Comparator.comparing(InetAddress::isLoopbackAddress))
        .orElseThrow();
  }

  /** Refuses a URL that would have each engine load its own machine. */
  void checkReaches(String url) {
    if (!ourAddress().isLoopbackAddress()
        && url.matches("https?://(localhost|127\\.[0-9.]+|\\[::1])([:/].*)?")) {
      throw new LoadTestException(
          "To an engine, " + url + " is its own machine. Give --url as the engines reach it.");
    }
  }

  Measurement run(Plan plan, String route, int threads, Quota quota)
      throws IOException, InterruptedException {
    List<RemoteEngine> working = engines.subList(0, Math.min(threads, engines.size()));
    try (var tally = new Tally(working.stream().map(RemoteEngine::name).toList())) {
      var controller =
          (Controller)
              UnicastRemoteObject.exportObject(
                  tally,
                  0,
                  RmiUtils.createClientSocketFactory(),
                  RmiUtils.createServerSocketFactory());
      try {
        for (int i = 0; i < working.size(); i++) {
          RemoteEngine engine = working.get(i);
          int share = (threads + working.size() - 1 - i) / working.size();
          engine.start(
              plan.with(new RemoteRecorder.Orders(engine.name(), share, quota, controller)),
              plan.properties(route, share, 1 + i * VALUES_EACH));
        }
        return tally.total(patience);
      } finally {
        // Engines that are still running stop when their next call fails.
        UnicastRemoteObject.unexportObject(tally, true);
      }
    }
  }
}
