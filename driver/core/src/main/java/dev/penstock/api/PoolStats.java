package dev.penstock.api;

/**
 * A pool's gauges at one moment. The connection that listens is not the pool's.
 *
 * @param max the size of the pool
 * @param used the connections that are borrowed, have work in flight, or are being opened or reset
 * @param idle the other open connections
 * @param waiting the statements, transactions and the like that wait for a connection
 * @param timeouts how many have ever failed because that wait was too long
 */
public record PoolStats(int max, int used, int idle, int waiting, long timeouts) {}
