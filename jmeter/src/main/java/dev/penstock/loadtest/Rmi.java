package dev.penstock.loadtest;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.jmeter.util.JMeterUtils;

/**
 * What both ends of JMeter's RMI must agree on. An engine runs any plan that it is sent, so each
 * end proves over TLS that it holds the same key.
 */
final class Rmi {
  private static final int DEFAULT_PORT = 1099;

  private Rmi() {}

  /** Reads {@code host} or {@code host:port}. */
  static InetSocketAddress address(String text) {
    try {
      URI uri = URI.create("rmi://" + text);
      var address =
          new InetSocketAddress(uri.getHost(), uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort());
      if (address.isUnresolved()) {
        throw new LoadTestException("The host of engine " + text + " is unknown. Check its name.");
      }
      return address;
    } catch (IllegalArgumentException e) {
      throw new LoadTestException("'" + text + "' is no engine's address. Give HOST or HOST:PORT.");
    }
  }

  /** Sets where this JVM listens, which is also where it tells the other end to call. */
  static void listenAt(String host) {
    System.setProperty("java.rmi.server.hostname", host);
    // Renewing a lease can move a caller to another connection, and so to another of the engine's
    // threads, while JMeter lets only the thread that took a plan start it.
    System.setProperty("java.rmi.dgc.leaseValue", Long.toString(Duration.ofDays(7).toMillis()));
  }

  /** Each end opens the path that the other names, so the scripts keep JMeter's relative one. */
  static Path key() {
    return Path.of(JMeterUtils.getPropDefault("server.rmi.ssl.keystore.file", "rmi_keystore.jks"))
        .toAbsolutePath();
  }

  /** Makes a key under the alias and password that JMeter expects, unless another has won. */
  static void createKey(Path file) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory(file.getParent(), "key");
    Path draft = folder.resolve("draft");
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-validity", "3650", "-alias", "rmi"));
    command.addAll(List.of("-dname", "CN=rmi", "-storepass", "changeit"));
    command.addAll(List.of("-keystore", draft.toString()));
    try {
      Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
      List<String> output = keytool.inputReader().lines().toList();
      if (keytool.waitFor() != 0) {
        throw new LoadTestException("keytool could not make a key: " + String.join(" ", output));
      }
      Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException anotherEngineWasFirst) {
      // Its key serves as well.
    } finally {
      Files.deleteIfExists(draft);
      Files.delete(folder);
    }
  }

  /** RMI wraps the telling exception in several of its own. */
  static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null ? failure.toString() : reason(cause);
  }
}
