package dev.penstock.internal.tls;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells IP addresses from host names, without ever asking DNS. */
public final class Addresses {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern V4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern V6 = Pattern.compile("\\p{XDigit}*:[\\p{XDigit}:.]+(%[\\w.-]+)?");

  private Addresses() {}

  public static boolean isLiteral(String host) {
    return parse(host) != null;
  }

  static boolean areSame(String one, String other) {
    InetAddress address = parse(one);
    return address != null && address.equals(parse(other));
  }

  private static @Nullable InetAddress parse(String host) {
    try {
      if (V6.matcher(host).matches()) {
        return InetAddress.getByName("[" + host.replaceFirst("%.*", "") + "]");
      }
      return V4.matcher(host).matches() ? InetAddress.getByName(host) : null;
    } catch (UnknownHostException e) {
      return null;
    }
  }
}
