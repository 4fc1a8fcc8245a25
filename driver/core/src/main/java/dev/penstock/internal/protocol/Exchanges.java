package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.sql.Effect;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Chooses the exchange for each request of a connection. */
record Exchanges(Backend backend, InFlight inFlight, @Nullable Pooler pooler) {
  Exchange of(Request request, boolean segmentOpen, boolean mayBeInTransaction) {
    boolean hasSettings = pooler != null && !pooler.settings().isEmpty();
    if (hasSettings && request.scope() == Request.Scope.BEGIN) {
      return new SettingsExchange(request, Objects.requireNonNull(pooler));
    }
    Exchange exchange =
        switch (request.form()) {
          case STATEMENT, COPY_OUT -> new StatementExchange(request, backend);
          case FETCH -> new FetchExchange(request);
          case BATCH -> batch(request);
          case SCRIPT ->
              new ScriptExchange(
                  request,
                  backend.read(request.scanned()),
                  segmentOpen || hasSettings || request.isReadOnly(),
                  this::isOldest);
          case COPY_IN -> new CopyInExchange((CopyIn) request, backend);
        };
    PenstockException refusal =
        pooler == null || exchange.isQuery()
            ? null
            : pooler.refusal(
                exchange.sql, request.form() == Request.Form.BATCH || !standsAlone(request));
    return refusal == null
        ? EscortedExchange.around(exchange, backend, mayBeInTransaction)
        : new RefusedExchange(request, refusal);
  }

  private Exchange batch(Request request) {
    BatchExchange batch = new BatchExchange(request, backend);
    return batch.sql.has(Effect.COMMITS_ITSELF) && request.scope() == Request.Scope.ALONE
        ? new AtomicBatchExchange(batch, backend, this::isOldest)
        : batch;
  }

  /** Whether all before the newest exchange has been answered. */
  private boolean isOldest() {
    return inFlight.size() == 1;
  }

  /** What must be sent first, in the same segment, if anything. */
  @Nullable Exchange preludeTo(Request request) {
    if (request.isReadOnly() && standsAlone(request)) {
      return SettingsExchange.readOnly(pooler);
    }
    return pooler != null
            && !pooler.settings().isEmpty()
            && standsAlone(request)
            && !request.scanned().controlsTransaction()
        ? new SettingsExchange(pooler)
        : null;
  }

  private boolean standsAlone(Request request) {
    return request.scope() == Request.Scope.ALONE && !backend.inTransaction();
  }
}
