package dev.penstock.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** Reads a private key: PKCS#8, PKCS#1 or SEC1, in PEM or DER, encrypted or not. */
final class PrivateKeys {
  private static final int INTEGER = 2;
  private static final int OCTET_STRING = 4;
  private static final int SEQUENCE = 0x30;

  private static final Map<String, Integer> PEM_KEY_BYTES =
      Map.of("AES-128-CBC", 16, "AES-192-CBC", 24, "AES-256-CBC", 32, "DES-EDE3-CBC", 24);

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
    // Every plain form starts with a version number, and encrypted PKCS#8 with an algorithm.
    boolean encrypted = encryption != null || tagOfField(der, 0) == SEQUENCE;
    if (encrypted && password.isEmpty()) {
      throw file.bad("is encrypted. Give its password as sslpassword");
    }
    try {
      if (encrypted) {
        der =
            encryption == null
                ? decryptPkcs8(der, password)
                : decryptPem(der, encryption, password);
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

  private static byte[] decryptPkcs8(byte[] der, String password)
      throws GeneralSecurityException, IOException {
    EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(der);
    AlgorithmParameters parameters = info.getAlgParameters();
    // PBES2 is a family, and only its parameters name the member.
    String name =
        parameters.getAlgorithm().equals("PBES2") ? parameters.toString() : info.getAlgName();
    Key key =
        SecretKeyFactory.getInstance(name).generateSecret(new PBEKeySpec(password.toCharArray()));
    Cipher cipher = Cipher.getInstance(name);
    cipher.init(Cipher.DECRYPT_MODE, key, parameters);
    return cipher.doFinal(info.getEncryptedData());
  }

  /** The header is "CIPHER,IV". The key is a chain of MD5 sums, salted with the IV's start. */
  private static byte[] decryptPem(byte[] body, String header, String password)
      throws GeneralSecurityException {
    String[] parts = header.split(",", 2);
    Integer length = PEM_KEY_BYTES.get(parts[0]);
    if (length == null) {
      throw new NoSuchAlgorithmException();
    }
    byte[] iv = HexFormat.of().parseHex(parts[1]);
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    while (key.size() < length) {
      md5.update(key.toByteArray());
      md5.update(password.getBytes(UTF_8));
      key.writeBytes(md5.digest(Arrays.copyOf(iv, 8)));
    }
    String algorithm = parts[0].startsWith("AES") ? "AES" : "DESede";
    Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
    cipher.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(key.toByteArray(), 0, length, algorithm),
        new IvParameterSpec(iv));
    return cipher.doFinal(body);
  }

  /** PKCS#8 is PKCS#1 or SEC1 behind the name of an algorithm, which the public key has too. */
  private static byte[] toPkcs8(byte[] der, PublicKey certified) {
    if (tagOfField(der, 1) == SEQUENCE) {
      return der;
    }
    ByteBuffer publicKey = ByteBuffer.wrap(certified.getEncoded());
    enter(publicKey);
    byte[] algorithm = new byte[enter(publicKey)];
    publicKey.get(algorithm);
    return element(
        SEQUENCE,
        element(INTEGER, new byte[1]),
        element(SEQUENCE, algorithm),
        element(OCTET_STRING, der));
  }

  /** The tag of a field of the outermost sequence, or -1 if there is no such thing. */
  private static int tagOfField(byte[] der, int index) {
    ByteBuffer in = ByteBuffer.wrap(der);
    try {
      enter(in);
      for (int i = 0; i < index; i++) {
        int length = enter(in);
        in.position(in.position() + length);
      }
      return der[0] == SEQUENCE ? in.get() : -1;
    } catch (RuntimeException e) {
      return -1;
    }
  }

  /** Steps over an element's tag and length, and returns the length. */
  private static int enter(ByteBuffer in) {
    in.get();
    int first = in.get();
    int length = Math.max(first, 0);
    for (int left = first < 0 ? first & 0x7f : 0; left > 0; left--) {
      length = length << 8 | (in.get() & 0xff);
    }
    return length;
  }

  private static byte[] element(int tag, byte[]... parts) {
    int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    int lengthBytes = (39 - Integer.numberOfLeadingZeros(length | 1)) / 8;
    if (length > 0x7f) {
      out.write(0x80 | lengthBytes);
    }
    for (int i = lengthBytes - 1; i >= 0; i--) {
      out.write(length >> (8 * i));
    }
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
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
