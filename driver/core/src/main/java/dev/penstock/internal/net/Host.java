package dev.penstock.internal.net;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One server.
 *
 * @param name a host's name or address or, with a leading slash, a folder of Unix sockets
 * @param address a numeric address to use instead of looking the name up
 */
public record Host(String name, @Nullable String address, int port) {
  public boolean isSocket() {
    return address == null && name.startsWith("/");
  }

  /** It blocks while the name is looked up. */
  List<SocketAddress> resolve() throws UnknownHostException {
    if (isSocket()) {
      return List.of(UnixDomainSocketAddress.of(toString()));
    }
    return Arrays.stream(InetAddress.getAllByName(address == null ? name : address))
        .<SocketAddress>map(each -> new InetSocketAddress(each, port))
        .toList();
  }

  String label() {
    return name.isEmpty() && address != null ? address : name;
  }

  @Override
  public String toString() {
    if (isSocket()) {
      return name + "/.s.PGSQL." + port;
    }
    String shown = label();
    return (shown.contains(":") ? "[" + shown + "]" : shown) + ":" + port;
  }
}
