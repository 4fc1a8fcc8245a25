package dev.penstock.internal.tls;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The files that TLS is set up from. As in libpq, most count only if they exist.
 *
 * @param systemRoots whether Java's trust store stands in for {@code roots}
 * @param revoked a file of revocation lists
 * @param revokedFolder a folder of them
 * @param mustCheckRevoked whether those were asked for by name, so that their absence is an error
 * @param key null, as is {@code certificate}, if none may be sent
 */
public record TlsFiles(
    Check check,
    boolean systemRoots,
    @Nullable Path roots,
    @Nullable Path revoked,
    @Nullable Path revokedFolder,
    boolean mustCheckRevoked,
    @Nullable Path certificate,
    @Nullable Path key,
    String keyPassword) {

  /** How much of the server's certificate is checked. */
  public enum Check {
    CHAIN_IF_ROOTS_EXIST,
    CHAIN,
    CHAIN_AND_NAME
  }

  /** Never the password. */
  @Override
  public String toString() {
    return check + " against " + (systemRoots ? "Java's trust store" : roots);
  }
}
