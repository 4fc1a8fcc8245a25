/**
 * Logical replication on the driver's engine. A stream has one thread, its {@code Follower}, which
 * blocks: it parses messages and runs the consumer. Network threads only fill its {@code Inbox},
 * and timers send its feedback, so a slow consumer stops neither.
 */
@NullMarked
package dev.penstock.changes.internal;

import org.jspecify.annotations.NullMarked;
