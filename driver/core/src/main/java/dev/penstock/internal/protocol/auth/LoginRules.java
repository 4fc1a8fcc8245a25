package dev.penstock.internal.protocol.auth;

import dev.penstock.internal.common.Failures;
import java.util.Set;

/**
 * What the client demands of a login.
 *
 * @param methods those that the server may ask for, by their names in require_auth
 */
public record LoginRules(Set<String> methods, ChannelBinding channelBinding) {
  public static final LoginRules DEFAULT =
      new LoginRules(
          Set.of("none", "password", "md5", "scram-sha-256", "gss", "sspi", "oauth"),
          ChannelBinding.PREFER);

  /** The values of channel_binding. */
  public enum ChannelBinding {
    DISABLE,
    PREFER,
    REQUIRE
  }

  /** To be called before anything is sent in answer to a method. */
  void requireAllowed(String method) {
    String asked =
        method.equals("none") ? "let the client in without authentication" : "asks for " + method;
    if (!methods.contains(method)) {
      throw Failures.of(
          Failures.LOGIN_REFUSED, "the server " + asked + ", which require_auth does not allow");
    } else if (channelBinding == ChannelBinding.REQUIRE && !method.equals("scram-sha-256")) {
      throw Failures.of(
          Failures.LOGIN_REFUSED,
          "the server " + asked + ", but channel_binding=require needs scram-sha-256");
    }
  }
}
