package dev.penstock.internal.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** The client's one certificate. Like libpq, it is offered whichever issuers the server names. */
final class ClientIdentity extends X509ExtendedKeyManager {
  private static final String ALIAS = "client";

  private final List<X509Certificate> chain;
  private final PrivateKey key;

  private ClientIdentity(List<X509Certificate> chain, PrivateKey key) {
    this.chain = chain;
    this.key = key;
  }

  /** Null if there is no certificate. */
  static @Nullable ClientIdentity of(TlsFiles files, Snapshot now) throws IOException {
    Snapshot.File certificate = now.certificate();
    Snapshot.File key = now.key();
    if (key != null && Snapshot.isKeyStore(key.path())) {
      return fromKeyStore(key, files.keyPassword().toCharArray());
    } else if (certificate == null) {
      return null;
    } else if (key == null) {
      throw certificate.bad(
          "has no private key%s. Give one as sslkey; the server's root goes in sslrootcert"
              .formatted(files.key() == null ? "" : " at " + files.key()));
    }
    List<X509Certificate> chain = Pem.certificates(certificate);
    return new ClientIdentity(
        chain, PrivateKeys.read(key, files.keyPassword(), chain.get(0).getPublicKey()));
  }

  private static ClientIdentity fromKeyStore(Snapshot.File file, char[] password)
      throws IOException {
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(new ByteArrayInputStream(file.bytes()), password);
      for (String alias : Collections.list(store.aliases())) {
        if (store.getKey(alias, password) instanceof PrivateKey key) {
          return new ClientIdentity(
              Stream.of(store.getCertificateChain(alias)).map(X509Certificate.class::cast).toList(),
              key);
        }
      }
    } catch (GeneralSecurityException | IOException | RuntimeException e) {
      throw file.bad("cannot be opened as PKCS#12. Check sslpassword");
    }
    throw file.bad("holds no private key");
  }

  @Override
  public @Nullable String chooseEngineClientAlias(
      String[] keyTypes, Principal[] issuers, SSLEngine engine) {
    return List.of(keyTypes).contains(key.getAlgorithm()) ? ALIAS : null;
  }

  @Override
  public X509Certificate[] getCertificateChain(String alias) {
    return chain.toArray(X509Certificate[]::new);
  }

  @Override
  public PrivateKey getPrivateKey(String alias) {
    return key;
  }

  @Override
  public String[] getClientAliases(String keyType, Principal[] issuers) {
    return new String[] {ALIAS};
  }

  @Override
  public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
    return null;
  }

  @Override
  public String[] getServerAliases(String keyType, Principal[] issuers) {
    return new String[0];
  }

  @Override
  public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
    return null;
  }
}
