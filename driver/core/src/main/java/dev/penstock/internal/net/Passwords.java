package dev.penstock.internal.net;

import dev.penstock.internal.protocol.auth.Password;
import org.jspecify.annotations.Nullable;

/** Where passwords come from. It is asked off the network thread, and may block or throw. */
public interface Passwords {
  @Nullable Password find(Host host);
}
