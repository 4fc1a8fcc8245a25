package dev.penstock.internal.pool;

import java.time.Duration;

/**
 * The bounds of a pool.
 *
 * @param sizeName what the application calls the size, for messages
 * @param networkThreads how many all connections share; zero gives each its own
 * @param maxLifetime zero is unlimited
 * @param idleTimeout zero is unlimited
 */
public record PoolLimits(
    int maxSize,
    String sizeName,
    int maxIdle,
    int networkThreads,
    Duration maxLifetime,
    Duration idleTimeout) {}
