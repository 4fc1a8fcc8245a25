package dev.penstock.internal.adba;

import dev.penstock.internal.pool.Pool;
import dev.penstock.internal.settings.SessionSettings;
import java.util.concurrent.CompletableFuture;
import jdk.incubator.sql2.DataSource;

/**
 * A DataSource whose pool another front uses too, and closes.
 *
 * @param drained completes once the DataSource is closed and its sessions have ended
 */
public record SharedDataSource(
    DataSource dataSource, Pool pool, SessionSettings settings, CompletableFuture<?> drained) {}
