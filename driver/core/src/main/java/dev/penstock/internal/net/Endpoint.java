package dev.penstock.internal.net;

import java.net.SocketAddress;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * The very server that a connection reached, and how.
 *
 * @param engines null if the connection is plain
 */
record Endpoint(
    Host host, SocketAddress address, @Nullable Supplier<SSLEngine> engines, boolean directTls) {}
