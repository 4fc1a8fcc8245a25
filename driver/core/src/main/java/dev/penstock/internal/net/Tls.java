package dev.penstock.internal.net;

import java.io.IOException;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;

/**
 * Whether and how a connection is encrypted.
 *
 * @param direct whether the handshake starts at once, without asking the server first
 */
public record Tls(Mode mode, boolean direct, Engines engines) {
  /** The values of sslmode. Those that verify are REQUIRE, with engines that do so. */
  public enum Mode {
    DISABLE,
    ALLOW,
    PREFER,
    REQUIRE
  }

  /** Makes engines in client mode, with all their checks set up. */
  public interface Engines {
    /** Called off the network thread, so it may read files. The supplier must be quick. */
    Supplier<SSLEngine> prepare(Host host) throws IOException;
  }
}
