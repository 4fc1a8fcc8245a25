package dev.penstock.internal.tls;

import dev.penstock.internal.tls.TlsFiles.Check;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertStore;
import java.security.cert.CertificateException;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Judges a server's certificate as libpq does, and says why it refuses one. */
final class ServerTrust extends X509ExtendedTrustManager {
  /** Null if any certificate will do. */
  private final @Nullable X509ExtendedTrustManager chains;

  private final String roots;
  private final boolean checkName;

  private ServerTrust(@Nullable TrustManagerFactory chains, String roots, Check check) {
    this.chains = chains == null ? null : (X509ExtendedTrustManager) chains.getTrustManagers()[0];
    this.roots = roots;
    checkName = check == Check.CHAIN_AND_NAME;
  }

  static ServerTrust of(TlsFiles files, Snapshot now) throws IOException, GeneralSecurityException {
    Snapshot.File roots = now.roots();
    if (files.mustCheckRevoked() && (roots == null || now.revoked().isEmpty())) {
      throw new IOException(
          roots == null
              ? "sslcrl and sslcrldir need a file of root certificates. Give one as sslrootcert"
              : "there is no revocation list where sslcrl or sslcrldir points");
    }
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    if (files.systemRoots()) {
      factory.init((KeyStore) null);
      return new ServerTrust(factory, "Java's trust store", files.check());
    } else if (roots != null) {
      factory.init(new CertPathTrustManagerParameters(parameters(roots, now.revoked())));
      return new ServerTrust(factory, roots.toString(), files.check());
    } else if (files.check() == Check.CHAIN_IF_ROOTS_EXIST) {
      return new ServerTrust(null, "", files.check());
    }
    throw new IOException(
        ("there is no root certificate%s to verify the server with. Give a file as sslrootcert, or"
                + " use Java's trust store with sslrootcert=system")
            .formatted(files.roots() == null ? "" : " at " + files.roots()));
  }

  /** As in OpenSSL, a chain ends only at a root. The file's other certificates may be links. */
  private static PKIXBuilderParameters parameters(Snapshot.File roots, List<Snapshot.File> revoked)
      throws IOException, GeneralSecurityException {
    Set<TrustAnchor> anchors = new HashSet<>();
    List<Object> known = new ArrayList<>();
    for (X509Certificate certificate : Pem.certificates(roots)) {
      if (!certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())) {
        known.add(certificate);
      } else if (!hasExpired(certificate)) {
        anchors.add(new TrustAnchor(certificate, null));
      }
    }
    if (anchors.isEmpty()) {
      throw roots.bad("holds no root certificate: each has expired, or was issued by another");
    }
    for (Snapshot.File file : revoked) {
      known.addAll(Pem.revocationLists(file));
    }
    PKIXBuilderParameters parameters = new PKIXBuilderParameters(anchors, null);
    parameters.setRevocationEnabled(!revoked.isEmpty());
    parameters.addCertStore(
        CertStore.getInstance("Collection", new CollectionCertStoreParameters(known)));
    return parameters;
  }

  @SuppressWarnings("JavaUtilDate") // what a certificate has
  private static Instant expiry(X509Certificate certificate) {
    return certificate.getNotAfter().toInstant();
  }

  private static boolean hasExpired(X509Certificate certificate) {
    return expiry(certificate).isBefore(Instant.now());
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    if (chains == null) {
      return;
    } else if (hasExpired(chain[0])) {
      throw new CertificateException("the server's certificate expired at " + expiry(chain[0]));
    }
    try {
      chains.checkServerTrusted(chain, authType, engine);
    } catch (CertificateException e) {
      Throwable reason = e.getCause() == null ? e : e.getCause();
      throw new CertificateException(
          "the server's certificate, issued by \"%s\", is not trusted by %s (%s). Check sslrootcert"
              .formatted(chain[0].getIssuerX500Principal(), roots, reason.getMessage()),
          e);
    }
    if (checkName) {
      HostNames.check(chain[0], engine.getPeerHost());
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw onlyForClientEngines();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw onlyForClientEngines();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws CertificateException {
    throw onlyForClientEngines();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws CertificateException {
    throw onlyForClientEngines();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw onlyForClientEngines();
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  private static CertificateException onlyForClientEngines() {
    return new CertificateException("Only a client's SSLEngine can use this trust manager.");
  }
}
