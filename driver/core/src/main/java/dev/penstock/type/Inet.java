package dev.penstock.type;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.Objects;

/**
 * A value of inet or cidr. The driver never looks up a name, and reads an IPv4-mapped address such
 * as {@code ::ffff:192.0.2.1} as an Inet6Address, since the server tells it from the IPv4 address.
 *
 * @param prefixLength how many leading bits name the network
 */
public record Inet(InetAddress address, int prefixLength) {
  /** Refuses a prefix that is negative or longer than the address. */
  public Inet {
    int bits = bitsOf(Objects.requireNonNull(address, "address"));
    if (prefixLength < 0 || prefixLength > bits) {
      throw new IllegalArgumentException("The prefix length must be from 0 to " + bits + ".");
    }
  }

  /** A single host, whose prefix is the whole address. */
  public static Inet of(InetAddress address) {
    return new Inet(address, bitsOf(address));
  }

  private static int bitsOf(InetAddress address) {
    return address instanceof Inet4Address ? 32 : 128;
  }

  @Override
  public String toString() {
    return address.getHostAddress() + "/" + prefixLength;
  }
}
