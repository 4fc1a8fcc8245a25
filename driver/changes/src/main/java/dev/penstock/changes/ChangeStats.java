package dev.penstock.changes;

/**
 * The gauges of a {@link ChangeFeed}.
 *
 * @param connected whether one of its streams is connected now
 * @param lagBytes how far the server's log has run ahead of what was confirmed. The server is asked
 *     every second, and without a connection the last answer stands.
 * @param reconnects how often its streams have lost their connection
 */
public record ChangeStats(boolean connected, long lagBytes, long reconnects) {}
