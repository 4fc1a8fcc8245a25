package dev.penstock.internal.protocol.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.client.ScramClient;
import com.ongres.scram.common.ServerFirstMessage;
import com.ongres.scram.common.exception.ScramException;
import com.ongres.scram.common.util.TlsServerEndpoint;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.protocol.auth.LoginRules.ChannelBinding;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One SCRAM-SHA-256 exchange, bound to the TLS certificate where it can be. */
final class Scram {
  static final String PLAIN = "SCRAM-SHA-256";
  static final String BOUND = "SCRAM-SHA-256-PLUS";

  /** Some seconds of work. A server could otherwise ask for hours. Its default is 4,096. */
  private static final int MOST_ITERATIONS = 2_000_000;

  private final String mechanism;
  private final byte @Nullable [] binding;
  private final String password;
  private final ScramKeys keys;
  private ScramClient client;
  private boolean challenged;

  /** The certificate is null without TLS. */
  Scram(
      List<String> offered,
      ChannelBinding rule,
      @Nullable X509Certificate certificate,
      Supplier<String> passwords,
      ScramKeys keys,
      WireBuffer out) {
    this.keys = keys;
    binding = rule == ChannelBinding.DISABLE || certificate == null ? null : hash(certificate);
    boolean bound = binding != null && offered.contains(BOUND);
    if (!bound && (rule == ChannelBinding.REQUIRE || !offered.contains(PLAIN))) {
      throw refused(
          "channel binding is required, but "
              + (certificate == null
                  ? "the connection has no TLS"
                  : binding == null
                      ? "the server's certificate, signed with "
                          + certificate.getSigAlgName()
                          + ", has no hash to bind to"
                      : "the server does not offer it"));
    }
    mechanism = bound ? BOUND : PLAIN;
    password = passwords.get();
    client = builder(new byte[1]).build();
    Frontend.saslInitialResponse(
        out, mechanism, client.clientFirstMessage().toString().getBytes(UTF_8));
  }

  private ScramClient.FinalBuildStage builder(byte[] key) {
    ScramClient.FinalBuildStage builder =
        ScramClient.builder()
            .advertisedMechanisms(List.of(mechanism))
            .username("*") // the server goes by the startup message
            .saltedPassword(key);
    if (binding != null) {
      // Even unbound, this tells the server that it was possible, which exposes a downgrade.
      builder.channelBinding(TlsServerEndpoint.TLS_SERVER_END_POINT, binding);
    }
    return builder;
  }

  private static byte @Nullable [] hash(X509Certificate certificate) {
    try {
      return TlsServerEndpoint.getChannelBindingHash(certificate);
    } catch (GeneralSecurityException none) {
      return null;
    }
  }

  /** Acts on an authentication request. Returns true once the server has proved itself. */
  boolean receive(int request, MessageReader in, WireBuffer out) {
    String message = new String(in.rest(), UTF_8);
    try {
      if (request == 11 && !challenged) {
        challenged = true;
        ServerFirstMessage challenge = client.serverFirstMessage(message);
        requireReasonable(challenge.getIterationCount());
        // The library wants the key before it knows the salt, so the exchange is replayed with it.
        client =
            builder(keys.keyFor(password, challenge))
                .nonceSupplier(challenge::getClientNonce)
                .build();
        client.clientFirstMessage();
        client.serverFirstMessage(message);
        Frontend.saslResponse(out, client.clientFinalMessage().toString().getBytes(UTF_8));
        return false;
      } else if (request == 12 && challenged) {
        client.serverFinalMessage(message);
        return true;
      }
      throw new IllegalStateException("it left the exchange unfinished");
    } catch (ScramException | IllegalStateException | IllegalArgumentException e) {
      throw refused(
          "the server did not prove through SCRAM that it knows the password: " + e.getMessage());
    }
  }

  private static void requireReasonable(int iterations) {
    if (iterations > MOST_ITERATIONS) {
      String message =
          "the server asks for %s SCRAM iterations, and the limit is %s; lower scram_iterations and set the password again";
      throw Failures.of(Failures.LIMIT_EXCEEDED, message.formatted(iterations, MOST_ITERATIONS));
    }
  }

  private static PenstockException refused(String reason) {
    return Failures.of(Failures.LOGIN_REFUSED, reason);
  }
}
