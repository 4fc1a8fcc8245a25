package dev.penstock.spring;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;

/**
 * Where the starter's Database connects to. A bean of this type beats {@code penstock.url}, {@code
 * penstock.username} and {@code penstock.password}. Docker Compose and {@code @ServiceConnection}
 * make one for a PostgreSQL container.
 */
public interface PenstockConnectionDetails extends ConnectionDetails {
  /** A connection string, in any form that {@code penstock.url} takes. */
  String getUrl();

  /** The role to log in as, or null for the URL's. */
  default @Nullable String getUsername() {
    return null;
  }

  /** The role's password, or null for the URL's. */
  default @Nullable String getPassword() {
    return null;
  }
}
