package dev.penstock.internal.net;

import dev.penstock.internal.protocol.Backend;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The values of target_session_attrs. */
public enum HostKind {
  ANY,
  READ_WRITE,
  READ_ONLY,
  PRIMARY,
  STANDBY,
  PREFER_STANDBY;

  /** What the server is instead, such as "a standby", or null if it is of this kind. */
  @Nullable String objection(Backend server) {
    boolean standby = server.isStandby();
    return switch (this) {
      case ANY -> null;
      case PRIMARY -> standby ? "a standby" : null;
      case STANDBY, PREFER_STANDBY -> standby ? null : "a primary";
      case READ_WRITE -> standby ? "a standby" : server.isReadOnly() ? "read-only" : null;
      case READ_ONLY -> standby || server.isReadOnly() ? null : "writable";
    };
  }

  boolean wantsWrites() {
    return this == PRIMARY || this == READ_WRITE;
  }

  String optionValue() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
