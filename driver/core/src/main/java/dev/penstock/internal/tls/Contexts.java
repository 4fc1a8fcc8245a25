package dev.penstock.internal.tls;

import java.io.IOException;
import javax.net.ssl.SSLContext;

/** Where the trusted roots and the client's certificate come from. */
public sealed interface Contexts permits Contexts.Own, FileContexts {
  /** The context for a new connection. This may read files. */
  SSLContext current() throws IOException;

  /** The application's own context. */
  record Own(SSLContext current, boolean checkName) implements Contexts {}
}
