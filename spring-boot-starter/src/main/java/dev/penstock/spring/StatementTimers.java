package dev.penstock.spring;

import dev.penstock.api.StatementObserver;
import dev.penstock.spring.Attributes.Failure;
import dev.penstock.spring.Attributes.Target;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Times statements as {@code db.client.operation.duration}. */
final class StatementTimers implements StatementObserver {
  /** Prometheus needs the same tags on every timer of one name, so success has them too. */
  private static final String NONE = "none";

  private static final Failure SUCCESS = new Failure(NONE, null);

  private record Series(Target target, Failure failure) {}

  private final Map<Series, Timer> timers = new ConcurrentHashMap<>();
  private final MeterRegistry registry;

  StatementTimers(MeterRegistry registry) {
    this.registry = registry;
  }

  @Override
  public Consumer<End> onStart(Start start) {
    Target target = new Target(start.address(), SqlText.operation(start.sql()));
    return end -> {
      Throwable error = end.error();
      Series series = new Series(target, error == null ? SUCCESS : Failure.of(error));
      timers.computeIfAbsent(series, this::register).record(end.elapsed());
    };
  }

  private Timer register(Series series) {
    Timer.Builder timer =
        Timer.builder("db.client.operation.duration")
            .description("The time from submitting a statement to its end")
            .tag(Failure.TYPE, series.failure.type())
            .tag(Failure.SQL_STATE, Objects.requireNonNullElse(series.failure.sqlState(), NONE));
    series.target.forEach(timer::tag);
    return timer.register(registry);
  }
}
