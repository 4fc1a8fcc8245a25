package dev.penstock.testkit;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/** Describes an {@link Identity}. By default it has a P-256 key and is valid for a day. */
public final class IdentityBuilder {
  private static final Duration DAY = Duration.ofDays(1);
  private static final AtomicLong serialNumbers = new AtomicLong();

  private final X500Name subject;
  private final List<GeneralName> alternativeNames = new ArrayList<>();
  private String keyAlgorithm = "EC";
  private String digest = "SHA256";
  private boolean authority;
  private boolean expired;

  IdentityBuilder(String commonName) {
    subject = new X500NameBuilder().addRDN(BCStyle.CN, commonName).build();
  }

  /** Adds host names and IP addresses. */
  public IdentityBuilder alternativeNames(String... names) {
    for (String name : names) {
      int kind = IPAddress.isValid(name) ? GeneralName.iPAddress : GeneralName.dNSName;
      alternativeNames.add(new GeneralName(kind, name));
    }
    return this;
  }

  /** One of EC, RSA and Ed25519. */
  public IdentityBuilder keyAlgorithm(String keyAlgorithm) {
    this.keyAlgorithm = keyAlgorithm;
    return this;
  }

  /** The digest with which an EC or RSA key signs this certificate, such as SHA384. */
  public IdentityBuilder digest(String digest) {
    this.digest = digest;
    return this;
  }

  /** Lets it sign others. */
  public IdentityBuilder authority() {
    authority = true;
    return this;
  }

  public IdentityBuilder expired() {
    expired = true;
    return this;
  }

  public Identity selfSigned() {
    return generate(null);
  }

  public Identity signedBy(Identity issuer) {
    return generate(issuer);
  }

  private Identity generate(@Nullable Identity issuer) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(keyAlgorithm);
      // Later JDKs default to larger keys, which are slower to make.
      switch (keyAlgorithm) {
        case "EC" -> generator.initialize(256);
        case "RSA" -> generator.initialize(2048);
        default -> {}
      }
      KeyPair keys = generator.generateKeyPair();
      var chain = new ArrayList<X509Certificate>();
      if (issuer == null) {
        chain.add(sign(describe(subject, keys), keys.getPrivate()));
      } else {
        byte[] issuerName = issuer.certificate().getSubjectX500Principal().getEncoded();
        chain.add(sign(describe(X500Name.getInstance(issuerName), keys), issuer.key()));
        issuer.chain().stream().filter(link -> !isRoot(link)).forEach(chain::add);
      }
      return new Identity(keys.getPrivate(), chain);
    } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
      throw new IllegalArgumentException("Could not make a certificate: " + e.getMessage(), e);
    }
  }

  private X509v3CertificateBuilder describe(X500Name issuer, KeyPair keys) throws IOException {
    Instant end = expired ? Instant.now().minus(DAY) : Instant.now().plus(DAY);
    var certificate =
        new JcaX509v3CertificateBuilder(
            issuer,
            BigInteger.valueOf(serialNumbers.incrementAndGet()),
            Date.from(end.minus(DAY.multipliedBy(2))),
            Date.from(end),
            subject,
            keys.getPublic());
    certificate.addExtension(Extension.basicConstraints, true, new BasicConstraints(authority));
    if (!alternativeNames.isEmpty()) {
      var names = new GeneralNames(alternativeNames.toArray(GeneralName[]::new));
      certificate.addExtension(Extension.subjectAlternativeName, false, names);
    }
    return certificate;
  }

  private X509Certificate sign(X509v3CertificateBuilder certificate, PrivateKey key)
      throws GeneralSecurityException, OperatorCreationException {
    String algorithm =
        switch (key.getAlgorithm()) {
          case "EC" -> digest + "withECDSA";
          case "RSA" -> digest + "withRSA";
          default -> "Ed25519";
        };
    return new JcaX509CertificateConverter()
        .getCertificate(certificate.build(new JcaContentSignerBuilder(algorithm).build(key)));
  }

  private static boolean isRoot(X509Certificate certificate) {
    return certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal());
  }
}
