package dev.penstock.connecting;

import dev.penstock.testkit.Identity;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.Provider;
import java.security.cert.Certificate;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.cert.jcajce.JcaX509v2CRLBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObjectGenerator;

/** Writes keys and revocation lists as OpenSSL does, with code that is not the driver's. */
final class Encodings {
  /** Never registered, so that the driver has only the JDK's. */
  private static final Provider PROVIDER = new BouncyCastleProvider();

  private Encodings() {}

  /** PKCS#1 for an RSA key, and SEC1 for an EC key. */
  static String traditional(Identity identity) throws IOException {
    return pem(new JcaMiscPEMGenerator(identity.key()));
  }

  static String traditional(Identity identity, String cipher, String password) throws IOException {
    var encryptor = new JcePEMEncryptorBuilder(cipher).setProvider(PROVIDER);
    return pem(new JcaMiscPEMGenerator(identity.key(), encryptor.build(password.toCharArray())));
  }

  static String encryptedPkcs8(Identity identity, String password) throws IOException {
    return encryptedPkcs8(identity, PKCS8Generator.AES_256_CBC, password);
  }

  static String encryptedPkcs8(Identity identity, ASN1ObjectIdentifier cipher, String password)
      throws IOException {
    var encryptor =
        new JceOpenSSLPKCS8EncryptorBuilder(cipher)
            .setPRF(new AlgorithmIdentifier(PKCSObjectIdentifiers.id_hmacWithSHA256))
            .setProvider(PROVIDER)
            .setPassword(password.toCharArray());
    try {
      return pem(new JcaPKCS8Generator(identity.key(), encryptor.build()));
    } catch (OperatorCreationException e) {
      throw new IOException(e);
    }
  }

  static byte[] pkcs12(Identity identity, String password)
      throws IOException, GeneralSecurityException {
    var bytes = new ByteArrayOutputStream();
    keyStore(identity, password).store(bytes, password.toCharArray());
    return bytes.toByteArray();
  }

  static KeyStore keyStore(Identity identity, String password)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    Certificate[] chain = {identity.certificate()};
    store.setKeyEntry("any name", identity.key(), password.toCharArray(), chain);
    return store;
  }

  /** The test authority's list, with this one entry. */
  static String revoking(Identity revoked) throws IOException {
    Date earlier = Date.from(Instant.now().minusSeconds(3600));
    var list =
        new JcaX509v2CRLBuilder(Servers.AUTHORITY.certificate(), earlier)
            .setNextUpdate(Date.from(Instant.now().plusSeconds(3600)))
            .addCRLEntry(revoked.certificate().getSerialNumber(), earlier, CRLReason.keyCompromise);
    try {
      var signer = new JcaContentSignerBuilder("SHA256withECDSA").build(Servers.AUTHORITY.key());
      return pem(new JcaMiscPEMGenerator(list.build(signer)));
    } catch (OperatorCreationException e) {
      throw new IOException(e);
    }
  }

  private static String pem(PemObjectGenerator object) throws IOException {
    var text = new StringWriter();
    try (var writer = new JcaPEMWriter(text)) {
      writer.writeObject(object);
    }
    return text.toString();
  }
}
