package dev.penstock.internal.settings;

import dev.penstock.internal.net.Host;
import dev.penstock.internal.net.Passwords;
import dev.penstock.internal.protocol.auth.LoginRules;
import dev.penstock.internal.protocol.auth.Password;
import dev.penstock.internal.wire.Unicode;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where a login's password comes from, and which ways of logging in are allowed. */
final class Logins {
  private static final List<String> SUPPORTED =
      List.of("none", "password", "md5", "scram-sha-256", "oauth");
  private static final List<String> METHODS =
      List.of("none", "password", "md5", "scram-sha-256", "gss", "sspi", "oauth");

  private Logins() {}

  /** One password, or none, for every host. */
  record Fixed(@Nullable Password password) implements Passwords {
    @Override
    public @Nullable Password find(Host host) {
      return password;
    }
  }

  /** Asks the application at each login. */
  record Supplied(Supplier<?> supplier) implements Passwords {
    @Override
    public Password find(Host host) {
      if (supplier.get() instanceof String text && !text.isEmpty() && Unicode.fitsCString(text)) {
        return new Password(text, toString());
      }
      throw new IllegalStateException(
          "The password supplier must return a String that is not empty and holds no NUL.");
    }

    @Override
    public String toString() {
      return "the password supplier";
    }
  }

  static LoginRules rules(Options options) {
    return new LoginRules(
        methods(options.nonEmpty(Option.REQUIRE_AUTH)),
        options.choice(Option.CHANNEL_BINDING, LoginRules.ChannelBinding.PREFER));
  }

  /** Either the methods that are allowed, or with a ! before each, those that are not. */
  private static Set<String> methods(@Nullable Given list) {
    if (list == null) {
      return LoginRules.DEFAULT.methods();
    }
    boolean negated = list.value().startsWith("!");
    Set<String> allowed = new HashSet<>(negated ? METHODS : List.of());
    for (String entry : list.value().split(",", -1)) {
      if (entry.startsWith("!") != negated) {
        throw list.bad("must have a ! before every method or before none");
      }
      String method = list.withValue(entry.substring(negated ? 1 : 0)).oneOf(METHODS);
      if (negated ? !allowed.remove(method) : !allowed.add(method)) {
        throw list.bad("lists " + method + " twice");
      }
    }
    if (Collections.disjoint(allowed, SUPPORTED)) {
      throw list.bad(
          "allows none of %s. gss and sspi are not supported"
              .formatted(String.join(", ", SUPPORTED)));
    }
    return Set.copyOf(allowed);
  }
}
