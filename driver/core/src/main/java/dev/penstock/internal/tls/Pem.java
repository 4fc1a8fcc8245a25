package dev.penstock.internal.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CRL;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One block of a PEM file.
 *
 * @param label what follows BEGIN, or empty for a file that is not PEM and so may be DER
 * @param encryption the DEK-Info header of a key that is encrypted in OpenSSL's older way
 */
record Pem(String label, @Nullable String encryption, ByteArrayInputStream body) {
  private static final String BEGIN = "-----BEGIN ";

  /** The blocks whose label ends as given. Other blocks, and text between blocks, are skipped. */
  static List<Pem> blocks(Snapshot.File file, String ending) throws IOException {
    String text = new String(file.bytes(), ISO_8859_1);
    if (!text.contains(BEGIN)) {
      return List.of(new Pem("", null, new ByteArrayInputStream(file.bytes())));
    }
    List<Pem> blocks = new ArrayList<>();
    String label = null;
    String encryption = null;
    StringBuilder base64 = new StringBuilder();
    for (String line : text.lines().map(String::strip).toList()) {
      if (label == null) {
        if (line.contains(BEGIN) && line.endsWith(ending + "-----")) {
          label = line.substring(line.indexOf(BEGIN) + BEGIN.length(), line.length() - 5);
          encryption = null;
          base64.setLength(0);
        }
      } else if (line.startsWith("-----END ")) {
        blocks.add(new Pem(label, encryption, decode(file, base64.toString())));
        label = null;
      } else if (line.startsWith("DEK-Info:")) {
        encryption = line.substring(line.indexOf(':') + 1).strip();
      } else if (!line.contains(":")) {
        base64.append(line);
      }
    }
    if (label != null) {
      throw file.bad("is cut short: a BEGIN line has no END");
    }
    return blocks;
  }

  private static ByteArrayInputStream decode(Snapshot.File file, String base64) throws IOException {
    try {
      return new ByteArrayInputStream(Base64.getDecoder().decode(base64));
    } catch (IllegalArgumentException e) {
      throw file.bad("is damaged: a block is not Base64");
    }
  }

  /** At least one. */
  static List<X509Certificate> certificates(Snapshot.File file) throws IOException {
    List<X509Certificate> certificates = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (Pem block : blocks(file, "CERTIFICATE")) {
        certificates.add((X509Certificate) factory.generateCertificate(block.body()));
      }
    } catch (GeneralSecurityException | RuntimeException e) {
      throw file.bad("is not certificates in PEM or DER form");
    }
    if (certificates.isEmpty()) {
      throw file.bad("holds no certificate");
    }
    return certificates;
  }

  /** At least one. */
  static List<CRL> revocationLists(Snapshot.File file) throws IOException {
    List<CRL> lists = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (Pem block : blocks(file, "X509 CRL")) {
        lists.add(factory.generateCRL(block.body()));
      }
    } catch (GeneralSecurityException | RuntimeException e) {
      throw file.bad("is not revocation lists in PEM or DER form");
    }
    if (lists.isEmpty()) {
      throw file.bad("holds no revocation list");
    }
    return lists;
  }
}
