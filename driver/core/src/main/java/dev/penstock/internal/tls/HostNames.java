package dev.penstock.internal.tls;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** libpq's rules for whether a certificate names a host, which differ from those of HTTPS. */
final class HostNames {
  private static final Integer DNS_NAME = 2;
  private static final Integer IP_ADDRESS = 7;

  /** One attribute of a name in RFC 2253's form, in which a backslash escapes a separator. */
  private static final Pattern ATTRIBUTE = Pattern.compile("([^=,+]+)=((?:[^\\\\,+]++|\\\\.)*+)");

  private HostNames() {}

  static void check(X509Certificate certificate, String host) throws CertificateException {
    List<String> names = alternatives(certificate, DNS_NAME);
    List<String> addresses = alternatives(certificate, IP_ADDRESS);
    // The common name counts only if no alternative name is of the host's kind.
    if ((Addresses.isLiteral(host) ? addresses : names).isEmpty()) {
      addCommonName(certificate, names);
    }
    if (names.stream().noneMatch(name -> matches(lower(name), lower(host)))
        && addresses.stream().noneMatch(address -> Addresses.areSame(address, host))) {
      names.addAll(addresses);
      throw new CertificateException(
          ("the server's certificate is for %s, not for \"%s\". Connect by a name that it has; with"
                  + " hostaddr, that name need not resolve")
              .formatted(names.stream().distinct().toList(), host));
    }
  }

  private static List<String> alternatives(X509Certificate certificate, Integer kind)
      throws CertificateException {
    List<String> names = new ArrayList<>();
    Collection<List<?>> all = certificate.getSubjectAlternativeNames();
    if (all != null) {
      all.stream()
          .filter(name -> kind.equals(name.get(0)))
          .forEach(name -> names.add(String.valueOf(name.get(1))));
    }
    return names;
  }

  /** The first in the certificate, which is the last in this text. */
  private static void addCommonName(X509Certificate certificate, List<String> names) {
    Matcher attributes = ATTRIBUTE.matcher(certificate.getSubjectX500Principal().getName());
    attributes
        .results()
        .filter(attribute -> attribute.group(1).equals("CN"))
        .reduce((earlier, later) -> later)
        .ifPresent(attribute -> names.add(attribute.group(2)));
  }

  /** A star stands for the whole first label, and no more. */
  private static boolean matches(String name, String host) {
    int dot = host.indexOf('.');
    return name.equals(host)
        || (name.length() > 2 && dot > 0 && name.equals("*" + host.substring(dot)));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
