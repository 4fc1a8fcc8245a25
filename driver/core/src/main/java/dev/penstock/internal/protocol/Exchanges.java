package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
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
          case BATCH -> new BatchExchange(request, backend);
          case SCRIPT ->
              new ScriptExchange(
                  request,
                  segmentOpen || hasSettings || request.isReadOnly(),
                  () -> inFlight.size() == 1);
          case COPY_IN -> new CopyInExchange((CopyIn) request, backend);
        };
    PenstockException refusal =
        pooler == null || exchange.isQuery()
            ? null
            : pooler.refusal(request.sql(), !standsAlone(request));
    return refusal == null
        ? EscortedExchange.around(exchange, backend, mayBeInTransaction)
        : new RefusedExchange(request, refusal);
  }

  /** What must be sent first, in the same segment, if anything. */
  @Nullable Exchange preludeTo(Request request) {
    if (request.isReadOnly() && standsAlone(request)) {
      return SettingsExchange.readOnly(pooler);
    }
    return pooler != null
            && !pooler.settings().isEmpty()
            && standsAlone(request)
            && !StatementKind.mayEndTransaction(request.sql())
        ? new SettingsExchange(pooler)
        : null;
  }

  private boolean standsAlone(Request request) {
    return request.scope() == Request.Scope.ALONE && !backend.inTransaction();
  }
}
