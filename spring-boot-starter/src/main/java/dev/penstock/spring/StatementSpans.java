package dev.penstock.spring;

import dev.penstock.api.StatementObserver;
import dev.penstock.spring.Attributes.Failure;
import dev.penstock.spring.Attributes.Target;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import java.util.function.Consumer;

/** Makes a client span of each statement, a child of the submitting thread's span. */
record StatementSpans(Tracer tracer) implements StatementObserver {
  /** Stands in for the real failure, whose message and causes a tracer would export. */
  private static final class StatementFailed extends Exception {
    StatementFailed(String type) {
      super(type, null, false, false);
    }
  }

  @Override
  public Consumer<End> onStart(Start start) {
    Target target = new Target(start.address(), SqlText.operation(start.sql()));
    Span.Builder builder =
        tracer
            .spanBuilder()
            .kind(Span.Kind.CLIENT)
            .name(target.operation() + " " + target.address().database());
    target.forEach(builder::tag);
    TraceContext parent = tracer.currentTraceContext().context();
    Span span = (parent == null ? builder : builder.setParent(parent)).start();
    if (!span.isNoop()) {
      span.tag("db.query.text", SqlText.masked(start.sql()));
      if (start.batchSize() > 1) {
        span.tag("db.operation.batch.size", start.batchSize());
      }
    }
    return end -> finish(span, end);
  }

  private static void finish(Span span, End end) {
    Throwable error = end.error();
    if (error != null) {
      Failure failure = Failure.of(error);
      span.error(new StatementFailed(failure.type())).tag(Failure.TYPE, failure.type());
      if (failure.sqlState() != null) {
        span.tag(Failure.SQL_STATE, failure.sqlState());
      }
    }
    span.end();
  }
}
