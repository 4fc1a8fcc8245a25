package dev.penstock.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** Undoes the ways in which OpenSSL locks a key with a password. OIDs are in hex. */
final class KeyEncryption {
  private static final String PBES2 = "2a864886f70d01050d";
  private static final String PBKDF2 = "2a864886f70d01050c";
  private static final Map<String, String> DIGESTS =
      Map.of(
          "2a864886f70d0207", "SHA1",
          "2a864886f70d0209", "SHA256",
          "2a864886f70d020a", "SHA384",
          "2a864886f70d020b", "SHA512");

  private record BlockCipher(String pemName, String oid, String javaName, int keyBytes) {
    static final List<BlockCipher> ALL =
        List.of(
            new BlockCipher("AES-128-CBC", "608648016503040102", "AES", 16),
            new BlockCipher("AES-192-CBC", "608648016503040116", "AES", 24),
            new BlockCipher("AES-256-CBC", "60864801650304012a", "AES", 32),
            new BlockCipher("DES-EDE3-CBC", "2a864886f70d0307", "DESede", 24));

    static BlockCipher find(Predicate<BlockCipher> wanted) throws NoSuchAlgorithmException {
      return ALL.stream().filter(wanted).findAny().orElseThrow(NoSuchAlgorithmException::new);
    }

    byte[] decrypt(byte[] key, byte[] iv, byte[] data) throws GeneralSecurityException {
      Cipher cipher = Cipher.getInstance(javaName + "/CBC/PKCS5Padding");
      cipher.init(
          Cipher.DECRYPT_MODE,
          new SecretKeySpec(key, 0, keyBytes, javaName),
          new IvParameterSpec(iv));
      return cipher.doFinal(data);
    }
  }

  private KeyEncryption() {}

  static byte[] decryptPkcs8(byte[] der, String password)
      throws GeneralSecurityException, IOException {
    Der locked = Der.read(der);
    if (locked.field(0).algorithm().equals(PBES2)) {
      return decryptPbes2(locked.field(0).field(1), locked.field(1).contents(), password);
    }
    EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(der);
    Key key =
        SecretKeyFactory.getInstance(info.getAlgName())
            .generateSecret(new PBEKeySpec(password.toCharArray()));
    Cipher cipher = Cipher.getInstance(info.getAlgName());
    cipher.init(Cipher.DECRYPT_MODE, key, info.getAlgParameters());
    return cipher.doFinal(info.getEncryptedData());
  }

  /** The JDK's own PBES2 lacks triple DES, which is what "openssl req" uses. */
  private static byte[] decryptPbes2(Der scheme, byte[] data, String password)
      throws GeneralSecurityException {
    Der encryption = scheme.field(1);
    BlockCipher cipher = BlockCipher.find(each -> each.oid().equals(encryption.algorithm()));
    // The salt and the rounds, then perhaps the key's length, then perhaps the digest.
    List<Der> stretching = scheme.field(0).field(1).fields();
    Der last = stretching.get(stretching.size() - 1);
    String digest = last.isSequence() ? DIGESTS.get(last.algorithm()) : "SHA1";
    if (digest == null || !scheme.field(0).algorithm().equals(PBKDF2)) {
      throw new NoSuchAlgorithmException();
    }
    PBEKeySpec recipe =
        new PBEKeySpec(
            password.toCharArray(),
            stretching.get(0).contents(),
            new BigInteger(stretching.get(1).contents()).intValueExact(),
            8 * cipher.keyBytes());
    Key key = SecretKeyFactory.getInstance("PBKDF2WithHmac" + digest).generateSecret(recipe);
    return cipher.decrypt(key.getEncoded(), encryption.field(1).contents(), data);
  }

  /** The header is "CIPHER,IV". The key is a chain of MD5 sums, salted with the IV's start. */
  static byte[] decryptPem(byte[] body, String header, String password)
      throws GeneralSecurityException {
    String[] parts = header.split(",", 2);
    BlockCipher cipher = BlockCipher.find(each -> each.pemName().equals(parts[0]));
    byte[] iv = HexFormat.of().parseHex(parts[1]);
    MessageDigest md5 = MessageDigest.getInstance("MD5");
    ByteArrayOutputStream key = new ByteArrayOutputStream();
    while (key.size() < cipher.keyBytes()) {
      md5.update(key.toByteArray());
      md5.update(password.getBytes(UTF_8));
      key.writeBytes(md5.digest(Arrays.copyOf(iv, 8)));
    }
    return cipher.decrypt(key.toByteArray(), iv, body);
  }
}
