package dev.penstock.internal.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.Map;

/** Reads a private key: PKCS#8, PKCS#1 or SEC1, in PEM or DER, encrypted or not. */
final class PrivateKeys {
  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

  private PrivateKeys() {}

  /** The key that belongs to {@code certified}. */
  static PrivateKey read(Snapshot.File file, String password, PublicKey certified)
      throws IOException {
    List<Pem> blocks = Pem.blocks(file, "PRIVATE KEY");
    if (blocks.isEmpty()) {
      throw file.bad("holds no private key");
    }
    String encryption = blocks.get(0).encryption();
    byte[] der = blocks.get(0).body().readAllBytes();
    boolean encrypted = encryption != null || isEncryptedPkcs8(der);
    if (encrypted && password.isEmpty()) {
      throw file.bad("is encrypted. Give its password as sslpassword");
    }
    try {
      if (encrypted) {
        der =
            encryption == null
                ? KeyEncryption.decryptPkcs8(der, password)
                : KeyEncryption.decryptPem(der, encryption, password);
      }
      PrivateKey key =
          KeyFactory.getInstance(certified.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(toPkcs8(der, certified)));
      if (arePair(key, certified)) {
        return key;
      }
    } catch (GeneralSecurityException | IOException | RuntimeException e) {
      throw file.bad(
          encrypted
              ? "cannot be decrypted. Check sslpassword; if it is right, encrypt the key anew with"
                  + " openssl pkcs8 -topk8 -v2 aes-256-cbc"
              : "is not the %s private key that the certificate needs, in PEM or DER form"
                  .formatted(certified.getAlgorithm()));
    }
    throw file.bad("does not belong to the certificate in sslcert");
  }

  /** Every plain form starts with a version number, and this one with an algorithm. */
  private static boolean isEncryptedPkcs8(byte[] der) {
    try {
      return Der.read(der).field(0).isSequence();
    } catch (RuntimeException malformed) {
      return false;
    }
  }

  /** PKCS#8 is PKCS#1 or SEC1 behind the name of an algorithm, which the public key has too. */
  private static byte[] toPkcs8(byte[] der, PublicKey certified) {
    if (Der.read(der).field(1).isSequence()) {
      return der;
    }
    return Der.write(
        Der.SEQUENCE,
        Der.write(Der.INTEGER, new byte[1]),
        Der.write(Der.SEQUENCE, Der.read(certified.getEncoded()).field(0).contents()),
        Der.write(Der.OCTET_STRING, der));
  }

  /** A mismatch would otherwise show only as the server's "decrypt error". */
  private static boolean arePair(PrivateKey key, PublicKey certified)
      throws GeneralSecurityException {
    String algorithm = SIGNATURES.get(certified.getAlgorithm());
    if (algorithm == null) {
      return true;
    }
    Signature signer = Signature.getInstance(algorithm);
    signer.initSign(key);
    signer.update(certified.getEncoded());
    Signature verifier = Signature.getInstance(algorithm);
    verifier.initVerify(certified);
    verifier.update(certified.getEncoded());
    return verifier.verify(signer.sign());
  }
}
