package dev.penstock.internal.protocol.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One login's use of the SASL mechanism OAUTHBEARER, from RFC 7628. */
public final class OAuthBearer {
  static final String MECHANISM = "OAUTHBEARER";
  private static final int SASL_CONTINUE = 11;

  private final @Nullable Supplier<?> tokens;
  private final boolean isPrivate;
  private @Nullable String sent;

  /** The JSON with which the server has refused the token. It names the issuer and the scope. */
  private @Nullable String refusal;

  /** A connection is private if it has TLS, or is on a Unix socket. */
  public OAuthBearer(@Nullable Supplier<?> tokens, boolean isPrivate) {
    this.tokens = tokens;
    this.isPrivate = isPrivate;
  }

  /** It may block. */
  void start(WireBuffer out) {
    if (tokens == null) {
      throw refused("the server asks for oauth; give the builder's oauthToken a supplier", null);
    } else if (!isPrivate) {
      throw refused(
          "the server asks for oauth, but a token is sent only over TLS or a Unix socket; use sslmode=verify-full",
          null);
    }
    Object supplied;
    try {
      supplied = tokens.get();
    } catch (Throwable e) { // Its text is the application's to show, as the cause.
      throw refused("the supplier of the OAuth token threw " + e.getClass().getName(), e);
    }
    if (!(supplied instanceof String token) || !token.matches("[\\w.~+/-]++=*+")) {
      throw refused(
          "the supplier returned no bearer token; return it bare, without \"Bearer\" or a line break",
          null);
    }
    sent = token;
    Frontend.saslInitialResponse(
        out, MECHANISM, ("n,,\1auth=Bearer " + token + "\1\1").getBytes(UTF_8));
  }

  /** Returns whether the request was a refusal, which must be acknowledged to hear the error. */
  boolean receive(int request, MessageReader in, WireBuffer out) {
    if (refusal != null) {
      throw in.unexpected();
    } else if (sent == null || request != SASL_CONTINUE) {
      return false;
    }
    refusal = new String(in.rest(), UTF_8);
    Frontend.saslResponse(out, new byte[] {1});
    return true;
  }

  /** Any error of the server's during the login, without the token, which a validator may quote. */
  PenstockException explain(Map<Character, String> fields) {
    String token = sent;
    if (token != null) {
      fields.replaceAll((code, text) -> "MDHW".indexOf(code) < 0 ? text : hide(token, text));
      if (refusal != null) {
        // Without a severity this is no verdict on TLS, after which sslmode=prefer would try
        // without.
        return refused(fields.get('M') + "; the server says " + hide(token, refusal), null);
      }
    }
    return Failures.fromServer(fields, null, "");
  }

  private static String hide(String token, String text) {
    return text.replace(token, "(the token)");
  }

  private static PenstockException refused(String why, @Nullable Throwable cause) {
    return Failures.of(Failures.LOGIN_REFUSED, why, null, cause);
  }
}
