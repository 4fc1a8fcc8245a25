package dev.penstock.internal.codec.other;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.codec.base.Conversions;
import dev.penstock.internal.codec.base.ScalarCodec;
import dev.penstock.internal.wire.WireBuffer;
import dev.penstock.type.Inet;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;

/** inet and cidr: a family, the prefix length, a flag for cidr, and the counted address. */
public final class InetCodec implements ScalarCodec<Inet> {
  private static final int IPV4 = 2;
  private static final int IPV6 = 3;
  private static final int NO_SCOPE = -1;

  private final boolean cidr;

  public InetCodec(boolean cidr) {
    this.cidr = cidr;
  }

  @Override
  public Inet decodeBinary(byte[] data, int at, int length) {
    ConversionException.requireLength(length, length > 0 && data[at] == IPV4 ? 8 : 20);
    return new Inet(address(Arrays.copyOfRange(data, at + 4, at + length)), data[at + 1] & 0xff);
  }

  @Override
  public Inet parse(String text) {
    int slash = text.indexOf('/');
    if (slash < 0) {
      return Inet.of(address(AddressText.parse(text)));
    }
    return new Inet(
        address(AddressText.parse(text.substring(0, slash))),
        Integer.parseInt(text.substring(slash + 1)));
  }

  private static InetAddress address(byte[] bytes) {
    try {
      // InetAddress's own factory would turn an IPv4-mapped address into an IPv4 one.
      return bytes.length == 4
          ? InetAddress.getByAddress(bytes)
          : Inet6Address.getByAddress(null, bytes, NO_SCOPE);
    } catch (UnknownHostException e) {
      throw new ConversionException("the address has neither 4 nor 16 bytes");
    }
  }

  @Override
  public String format(Inet value) {
    byte[] bytes = value.address().getAddress();
    boolean bare = !cidr && value.prefixLength() == 8 * bytes.length;
    return AddressText.format(bytes) + (bare ? "" : "/" + value.prefixLength());
  }

  @Override
  public Inet accept(Object argument) {
    Inet inet =
        argument instanceof InetAddress host ? Inet.of(host) : Conversions.to(Inet.class, argument);
    if (inet.address() instanceof Inet6Address scoped && scoped.getScopeId() != 0) {
      throw new ConversionException(
          "the server cannot keep an IPv6 address's scope", "Leave the scope out");
    }
    return inet;
  }

  @Override
  public void encode(Inet value, WireBuffer out) {
    byte[] bytes = value.address().getAddress();
    out.int8(bytes.length == 4 ? IPV4 : IPV6)
        .int8(value.prefixLength())
        .int8(cidr ? 1 : 0)
        .int8(bytes.length)
        .bytes(bytes);
  }
}
