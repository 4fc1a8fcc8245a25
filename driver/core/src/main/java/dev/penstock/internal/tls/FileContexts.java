package dev.penstock.internal.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** Makes a context from files, and keeps it until they change. Equal where the options are. */
public final class FileContexts implements Contexts {
  private final TlsFiles files;
  private @Nullable Snapshot seen;
  private @Nullable SSLContext context;

  public FileContexts(TlsFiles files) {
    this.files = files;
  }

  @Override
  public synchronized SSLContext current() throws IOException {
    Snapshot now = Snapshot.of(files);
    if (context == null || !now.equals(seen)) {
      context = create(now);
      seen = now;
    }
    return context;
  }

  private SSLContext create(Snapshot now) throws IOException {
    try {
      KeyManager identity = ClientIdentity.of(files, now);
      SSLContext created = SSLContext.getInstance("TLS");
      created.init(
          identity == null ? new KeyManager[0] : new KeyManager[] {identity},
          new TrustManager[] {ServerTrust.of(files, now)},
          null);
      // The server resumes no session, so the JDK's cache of 20,480 would only grow.
      created.getClientSessionContext().setSessionCacheSize(1);
      return created;
    } catch (GeneralSecurityException e) {
      throw new IOException("Java cannot set up TLS: " + e.getMessage(), e);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileContexts that && files.equals(that.files);
  }

  @Override
  public int hashCode() {
    return files.hashCode();
  }

  @Override
  public String toString() {
    return files.toString();
  }
}
