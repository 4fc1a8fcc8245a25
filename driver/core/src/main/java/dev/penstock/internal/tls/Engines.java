package dev.penstock.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.net.Host;
import dev.penstock.internal.net.Tls;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;

/**
 * Makes the engines for a host.
 *
 * @param versions the versions of TLS that may be used, if the context enables them too
 */
public record Engines(Contexts contexts, List<String> versions, boolean sni)
    implements Tls.Engines {

  @Override
  public Supplier<SSLEngine> prepare(Host host) throws IOException {
    SSLContext context = contexts.current();
    SSLParameters parameters = context.getDefaultSSLParameters();
    String[] enabled = parameters.getProtocols();
    parameters.setProtocols(Stream.of(enabled).filter(versions::contains).toArray(String[]::new));
    if (parameters.getProtocols().length == 0) {
      throw new IOException(
          "ssl_min_protocol_version and ssl_max_protocol_version allow %s, but Java enables only %s"
              .formatted(versions, List.of(enabled)));
    }
    parameters.setApplicationProtocols(new String[] {"postgresql"});
    parameters.setServerNames(
        sni && !Addresses.isLiteral(host.name()) ? List.of(new Name(host.name())) : List.of());
    if (contexts instanceof Contexts.Own own && own.checkName()) {
      // A finished context's trust manager cannot be wrapped, only asked.
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
    }
    return () -> {
      SSLEngine engine = context.createSSLEngine(host.name(), host.port());
      engine.setUseClientMode(true);
      engine.setSSLParameters(parameters);
      return engine;
    };
  }

  /** The JDK's own class refuses underscores, which the names of containers often have. */
  private static final class Name extends SNIServerName {
    Name(String host) {
      super(StandardConstants.SNI_HOST_NAME, host.replaceFirst("(?<=.)\\.$", "").getBytes(UTF_8));
    }
  }
}
