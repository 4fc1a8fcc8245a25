package dev.penstock.internal.adba;

import dev.penstock.config.PenstockDataSourceProperty;
import dev.penstock.internal.front.Keeper;
import dev.penstock.internal.pool.Pool;
import dev.penstock.internal.pool.PoolLimits;
import dev.penstock.internal.settings.PropertyValues;
import dev.penstock.internal.settings.SessionSettings;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import jdk.incubator.sql2.AdbaDataSourceProperty;
import jdk.incubator.sql2.AdbaSessionProperty;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** Makes sessions over one pool of connections. Thread-safe. */
final class PenstockDataSource implements DataSource {

  private final Set<Session> sessions = new HashSet<>();
  private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
  private final Map<SessionProperty, @Nullable Object> fixed;
  private final Map<SessionProperty, @Nullable Object> defaults;

  /** The settings of a session that overrides nothing. Null if there is no URL. */
  private final @Nullable SessionSettings standard;

  private final @Nullable Credits credits;
  private final Pool pool;
  private volatile boolean ownsPool = true;
  private boolean closed;

  PenstockDataSource(
      Map<DataSourceProperty, @Nullable Object> properties,
      Map<SessionProperty, @Nullable Object> fixed,
      Map<SessionProperty, @Nullable Object> defaults,
      @Nullable SessionSettings standard,
      @Nullable LongConsumer requestHook,
      int defaultSize) {
    this.fixed = fixed;
    this.defaults = defaults;
    this.standard = standard;
    int size = intOr(properties.get(AdbaDataSourceProperty.MAX_RESOURCES), defaultSize);
    pool =
        new Pool(
            new PoolLimits(
                size,
                intOr(properties.get(AdbaDataSourceProperty.MAX_IDLE_RESOURCES), size),
                intOr(properties.get(PenstockDataSourceProperty.NETWORK_THREADS), 0),
                duration(properties, PenstockDataSourceProperty.MAX_LIFETIME),
                duration(properties, PenstockDataSourceProperty.IDLE_TIMEOUT)));
    credits = requestHook == null ? null : new Credits(requestHook);
    if (credits != null) {
      credits.grant(size);
    }
  }

  private static Duration duration(
      Map<DataSourceProperty, @Nullable Object> properties, DataSourceProperty property) {
    return (Duration) Objects.requireNonNullElse(properties.get(property), property.defaultValue());
  }

  private static int intOr(@Nullable Object value, int otherwise) {
    return value instanceof Integer number ? number : otherwise;
  }

  @Override
  public synchronized Session.Builder builder() {
    requireOpen();
    if (credits != null) {
      credits.require();
      credits.spend();
    }
    return new SessionBuilder();
  }

  private final class SessionBuilder implements Session.Builder {
    private final Map<SessionProperty, @Nullable Object> own = new LinkedHashMap<>();
    private boolean built;

    @Override
    public Session.Builder property(SessionProperty property, @Nullable Object value) {
      requireUnbuilt();
      PropertyValues.requireNew(property, own.containsKey(property));
      if (fixed.containsKey(property)) {
        throw new IllegalArgumentException(
            "The DataSource has fixed %s. Give it there with defaultSessionProperty to override it."
                .formatted(property.name()));
      }
      own.put(property, PropertyValues.checked(property, value));
      return this;
    }

    @Override
    public Session build() {
      requireUnbuilt();
      Session session;
      synchronized (PenstockDataSource.this) {
        requireOpen();
        session = new SessionCore(PenstockDataSource.this, pool, settings()).root();
        sessions.add(session);
      }
      built = true;
      return session;
    }

    private SessionSettings settings() {
      if (own.isEmpty() && standard != null) {
        return standard;
      }
      Map<SessionProperty, @Nullable Object> explicit = new LinkedHashMap<>(fixed);
      explicit.putAll(own);
      return new SessionSettings(defaults, explicit, !own.containsKey(AdbaSessionProperty.URL));
    }

    private void requireUnbuilt() {
      if (built) {
        throw new IllegalStateException(
            "A builder builds once. Get a new one from the DataSource.");
      }
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The DataSource is closed.");
    }
  }

  void onSessionClosed() {
    if (credits != null) {
      credits.grant(1);
    }
  }

  void forget(Session session) {
    boolean last;
    synchronized (this) {
      last = sessions.remove(session) && closed && sessions.isEmpty();
    }
    if (last) {
      finish();
    }
  }

  private void finish() {
    if (ownsPool) {
      pool.close();
    }
    drained.complete(true);
  }

  /** Makes the pool the caller's to close. */
  SharedDataSource share() {
    ownsPool = false;
    return new SharedDataSource(this, pool, Objects.requireNonNull(standard), this::drain);
  }

  @Override
  public void close() {
    if (!drain().isDone()) {
      Keeper.holdJvmUntil(drained);
    }
  }

  private CompletableFuture<?> drain() {
    List<Session> open;
    synchronized (this) {
      if (closed) {
        return drained;
      }
      closed = true;
      open = List.copyOf(sessions);
    }
    if (open.isEmpty()) {
      finish();
    }
    open.forEach(Session::close);
    return drained;
  }
}
