package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * A generated certificate and its key. Its files last as long as the JVM.
 *
 * <pre>{@code
 * Identity authority = Identity.named("Test CA").authority().selfSigned();
 * Identity server = Identity.named("db").alternativeNames("127.0.0.1").signedBy(authority);
 * }</pre>
 */
public final class Identity {
  private final PrivateKey key;
  private final List<X509Certificate> chain;

  Identity(PrivateKey key, List<X509Certificate> chain) {
    this.key = key;
    this.chain = List.copyOf(chain);
  }

  /** Begins a certificate with this common name. */
  public static IdentityBuilder named(String commonName) {
    return new IdentityBuilder(commonName);
  }

  public X509Certificate certificate() {
    return chain.get(0);
  }

  public PrivateKey key() {
    return key;
  }

  /** Writes a PEM file of the certificate, then of any authorities between it and the root. */
  public Path certificateFile() {
    return write("certificate.pem", certificatePem());
  }

  /** Writes a PEM file of the key, in unencrypted PKCS #8, that only its owner can read. */
  public Path keyFile() {
    return write("key.pem", keyPem());
  }

  List<X509Certificate> chain() {
    return chain;
  }

  String certificatePem() {
    var text = new StringBuilder();
    for (X509Certificate certificate : chain) {
      try {
        text.append(pem("CERTIFICATE", certificate.getEncoded()));
      } catch (CertificateEncodingException e) {
        throw new IllegalStateException(e);
      }
    }
    return text.toString();
  }

  String keyPem() {
    return pem("PRIVATE KEY", key.getEncoded());
  }

  SSLContext serverContext() throws IOException {
    char[] password = "unused".toCharArray();
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("server", key, password, chain.toArray(X509Certificate[]::new));
      var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("Could not set up TLS: " + e.getMessage(), e);
    }
  }

  private static String pem(String label, byte[] bytes) {
    String body = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(bytes);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }

  private static Path write(String name, String content) {
    try {
      return ServerFolder.writePrivately(ServerFolder.scratch("identity").resolve(name), content);
    } catch (IOException e) {
      throw new UncheckedIOException("Could not write " + name, e);
    }
  }
}
