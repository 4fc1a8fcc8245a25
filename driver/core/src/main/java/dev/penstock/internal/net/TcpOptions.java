package dev.penstock.internal.net;

import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

/** How TCP buffers, and how it probes a quiet connection. A zero leaves a figure to the system. */
public record TcpOptions(
    int sendBuffer,
    int receiveBuffer,
    boolean keepalive,
    int idleSeconds,
    int intervalSeconds,
    int probes) {
  static final TcpOptions PLAIN = new TcpOptions(0, 0, false, 0, 0, 0);

  void applyTo(SocketChannel channel) throws IOException {
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    set(channel, StandardSocketOptions.SO_SNDBUF, sendBuffer);
    set(channel, StandardSocketOptions.SO_RCVBUF, receiveBuffer);
    if (keepalive) {
      channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
      set(channel, ExtendedSocketOptions.TCP_KEEPIDLE, idleSeconds);
      set(channel, ExtendedSocketOptions.TCP_KEEPINTERVAL, intervalSeconds);
      set(channel, ExtendedSocketOptions.TCP_KEEPCOUNT, probes);
    }
  }

  // Like libpq, it passes over an option that the system lacks.
  private static void set(SocketChannel channel, SocketOption<Integer> option, int value)
      throws IOException {
    if (value > 0 && channel.supportedOptions().contains(option)) {
      channel.setOption(option, value);
    }
  }
}
