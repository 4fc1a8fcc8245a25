package dev.penstock.internal.net;

import java.time.Duration;
import java.util.List;

/**
 * Which servers to try, and how.
 *
 * @param shuffled whether hosts and their addresses are tried in a random order
 * @param connectTimeout how long each address may take, up to the end of login; zero is unlimited
 * @param cancelTimeout how long the server may take to act on a cancel request
 */
public record Route(
    List<Host> hosts,
    HostKind target,
    boolean shuffled,
    Duration connectTimeout,
    Duration cancelTimeout,
    TcpOptions tcp) {}
