package dev.penstock.spring;

import dev.penstock.internal.engine.CallerContext;
import io.micrometer.observation.Observation;
import io.micrometer.tracing.CurrentTraceContext;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import org.jspecify.annotations.Nullable;

/** Carries the caller's span to the threads on which a statement's callbacks run. */
record CurrentSpans(Tracer tracer) implements Callers.Traces {
  @Override
  @SuppressWarnings({"try", "NullAway"}) // a null context hides the thread's own
  public CallerContext capture(@Nullable Object observation) {
    CurrentTraceContext current = tracer.currentTraceContext();
    Span observed = spanOf(observation);
    TraceContext parent = observed == null ? current.context() : observed.context();
    return callback -> {
      try (CurrentTraceContext.Scope scope = current.maybeScope(parent)) {
        callback.run();
      }
    };
  }

  private static @Nullable Span spanOf(@Nullable Object observation) {
    TracingContext traced =
        observation instanceof Observation known
            ? known.getContextView().get(TracingContext.class)
            : null;
    return traced == null ? null : traced.getSpan();
  }
}
