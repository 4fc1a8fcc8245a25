package dev.penstock.internal.net;

import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

/** How TCP probes a quiet connection. A zero leaves that figure to the system. */
public record Keepalive(boolean on, int idleSeconds, int intervalSeconds, int count) {
  static final Keepalive OFF = new Keepalive(false, 0, 0, 0);

  void applyTo(SocketChannel channel) throws IOException {
    channel.setOption(StandardSocketOptions.SO_KEEPALIVE, on);
    set(channel, ExtendedSocketOptions.TCP_KEEPIDLE, idleSeconds);
    set(channel, ExtendedSocketOptions.TCP_KEEPINTERVAL, intervalSeconds);
    set(channel, ExtendedSocketOptions.TCP_KEEPCOUNT, count);
  }

  // Like libpq, it passes over an option that the system lacks.
  private void set(SocketChannel channel, SocketOption<Integer> option, int value)
      throws IOException {
    if (on && value > 0 && channel.supportedOptions().contains(option)) {
      channel.setOption(option, value);
    }
  }
}
