package dev.penstock.internal.settings;

import dev.penstock.internal.net.Tls;
import dev.penstock.internal.tls.Contexts;
import dev.penstock.internal.tls.Engines;
import dev.penstock.internal.tls.FileContexts;
import dev.penstock.internal.tls.TlsFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Works out whether to use TLS and what to verify. It reads no certificate yet. */
final class TlsSettings {
  /** From the weakest. */
  private enum SslMode {
    DISABLE,
    ALLOW,
    PREFER,
    REQUIRE,
    VERIFY_CA,
    VERIFY_FULL;

    boolean requiresTls() {
      return compareTo(REQUIRE) >= 0;
    }
  }

  private enum Negotiation {
    POSTGRES,
    DIRECT
  }

  private enum CertificateMode {
    DISABLE,
    ALLOW,
    REQUIRE
  }

  private static final List<String> VERSIONS = List.of("TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3");

  private static final String LIBPQ_FACTORY = "org.postgresql.ssl.LibPQFactory";
  private static final String JAVA_FACTORY = "org.postgresql.ssl.DefaultJavaSSLFactory";
  private static final String TRUSTING_FACTORY = "org.postgresql.ssl.NonValidatingFactory";

  private static final List<Option> FILE_OPTIONS =
      List.of(
          Option.SSLROOTCERT,
          Option.SSLCRL,
          Option.SSLCRLDIR,
          Option.SSLCERT,
          Option.SSLKEY,
          Option.SSLCERTMODE);

  private final Options options;
  private final Environment environment;
  private final String factory;
  private final boolean systemRoots;

  private TlsSettings(Options options, Environment environment) {
    this.options = options;
    this.environment = environment;
    Given named = options.nonEmpty(Option.SSLFACTORY);
    factory =
        named == null
            ? LIBPQ_FACTORY
            : named.oneOf(List.of(LIBPQ_FACTORY, JAVA_FACTORY, TRUSTING_FACTORY));
    systemRoots = options.text(Option.SSLROOTCERT, "").equals("system");
  }

  static Tls of(Options options, Environment environment, @Nullable SSLContext own) {
    return new TlsSettings(options, environment).resolve(own);
  }

  static boolean requiresTls(Given sslmode) {
    return sslmode.oneOf(List.of(SslMode.values())).requiresTls();
  }

  private Tls resolve(@Nullable SSLContext own) {
    SSLContext context = own == null && factory.equals(JAVA_FACTORY) ? defaultContext() : own;
    SslMode mode = mode(context != null);
    boolean direct =
        options.choice(Option.SSLNEGOTIATION, Negotiation.POSTGRES) == Negotiation.DIRECT;
    if (direct && !mode.requiresTls()) {
      throw new IllegalArgumentException(
          "sslnegotiation=direct needs sslmode=require, verify-ca or verify-full.");
    } else if (systemRoots && mode != SslMode.VERIFY_FULL) {
      throw new IllegalArgumentException(
          "sslrootcert=system needs sslmode=verify-full, since anyone can get a certificate from a"
              + " public authority.");
    }
    Contexts contexts = context == null ? new FileContexts(files(mode)) : own(context, mode);
    return new Tls(
        mode.requiresTls() ? Tls.Mode.REQUIRE : Tls.Mode.valueOf(mode.name()),
        direct,
        new Engines(contexts, versions(), options.flag(Option.SSLSNI, true)));
  }

  private SslMode mode(boolean hasContext) {
    Given given = options.get(Option.SSLMODE);
    if (given != null && given.is("ssl") && factory.equals(TRUSTING_FACTORY)) {
      return SslMode.REQUIRE;
    }
    return options.choice(
        Option.SSLMODE, hasContext || systemRoots ? SslMode.VERIFY_FULL : SslMode.PREFER);
  }

  private static SSLContext defaultContext() {
    try {
      return SSLContext.getDefault();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalArgumentException("sslfactory needs Java's default SSLContext.", e);
    }
  }

  private Contexts own(SSLContext context, SslMode mode) {
    for (Option key : FILE_OPTIONS) {
      Given option = options.nonEmpty(key);
      if (option != null) {
        throw option.bad(
            "cannot apply to a ready-made SSLContext. Leave one out, or give the option as empty");
      }
    }
    return new Contexts.Own(context, mode == SslMode.VERIFY_FULL);
  }

  private TlsFiles files(SslMode mode) {
    Path revokedFolder = options.path(Option.SSLCRLDIR, null);
    boolean sendsCertificate = sendsCertificate();
    Path defaultRoots = factory.equals(TRUSTING_FACTORY) ? null : environment.tlsFile("root.crt");
    return new TlsFiles(
        switch (mode) {
          case VERIFY_FULL -> TlsFiles.Check.CHAIN_AND_NAME;
          case VERIFY_CA -> TlsFiles.Check.CHAIN;
          default -> TlsFiles.Check.CHAIN_IF_ROOTS_EXIST;
        },
        systemRoots,
        systemRoots ? null : options.path(Option.SSLROOTCERT, defaultRoots),
        options.path(Option.SSLCRL, revokedFolder == null ? environment.tlsFile("root.crl") : null),
        revokedFolder,
        revokedFolder != null || options.nonEmpty(Option.SSLCRL) != null,
        sendsCertificate
            ? options.path(Option.SSLCERT, environment.tlsFile("postgresql.crt"))
            : null,
        sendsCertificate ? options.path(Option.SSLKEY, defaultKey()) : null,
        options.text(Option.SSLPASSWORD, ""));
  }

  private boolean sendsCertificate() {
    CertificateMode mode = options.choice(Option.SSLCERTMODE, CertificateMode.ALLOW);
    if (mode == CertificateMode.REQUIRE) {
      throw new IllegalArgumentException(
          "sslcertmode=require is not supported. Have the server demand the certificate, with"
              + " clientcert in pg_hba.conf.");
    }
    return mode == CertificateMode.ALLOW;
  }

  /** libpq's, unless only pgjdbc's is there. */
  private @Nullable Path defaultKey() {
    Path pem = environment.tlsFile("postgresql.key");
    Path der = environment.tlsFile("postgresql.pk8");
    return pem != null && der != null && !Files.exists(pem) && Files.exists(der) ? der : pem;
  }

  private List<String> versions() {
    int least = version(Option.SSL_MIN_PROTOCOL_VERSION, "TLSv1.2");
    int most = version(Option.SSL_MAX_PROTOCOL_VERSION, "TLSv1.3");
    if (least > most) {
      throw new IllegalArgumentException(
          "ssl_max_protocol_version is below ssl_min_protocol_version, which is %s."
              .formatted(VERSIONS.get(least)));
    }
    return VERSIONS.subList(least, most + 1);
  }

  private int version(Option key, String otherwise) {
    Given option = options.nonEmpty(key);
    return VERSIONS.indexOf(option == null ? otherwise : option.oneOf(VERSIONS));
  }
}
