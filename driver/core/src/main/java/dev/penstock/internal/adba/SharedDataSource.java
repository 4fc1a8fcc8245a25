package dev.penstock.internal.adba;

import dev.penstock.internal.pool.Pool;
import dev.penstock.internal.settings.SessionSettings;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import jdk.incubator.sql2.DataSource;

/**
 * A DataSource whose pool another front uses too, and closes.
 *
 * @param drain closes the DataSource without keeping the JVM alive. Its future completes once the
 *     sessions have ended.
 */
public record SharedDataSource(
    DataSource dataSource,
    Pool pool,
    SessionSettings settings,
    Supplier<CompletableFuture<?>> drain) {}
