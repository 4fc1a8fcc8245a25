package dev.penstock.loadtest;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of JMeter's log, which would print a trace, with the plan's values, for every
 * failed sample. It keeps the first error, as the reason why a plan sent nothing.
 */
final class LoggedErrors extends AbstractAppender {
  private final AtomicReference<@Nullable String> first = new AtomicReference<>();

  private LoggedErrors() {
    super("first error", null, null, true, Property.EMPTY_ARRAY);
  }

  static LoggedErrors install() {
    var errors = new LoggedErrors();
    errors.start();
    LoggerContext context = LoggerContext.getContext(false);
    LoggerConfig root = context.getConfiguration().getRootLogger();
    root.getAppenders().keySet().forEach(root::removeAppender);
    root.addAppender(errors, Level.ERROR, null);
    context.updateLoggers();
    return errors;
  }

  @Override
  public void append(LogEvent event) {
    if (event.getThrown() == null) {
      first.compareAndSet(null, event.getMessage().getFormattedMessage());
    } else {
      add(event.getThrown());
    }
  }

  void add(Throwable thrown) {
    first.compareAndSet(null, thrown.getMessage());
  }

  @Nullable String first() {
    String message = first.get();
    return message == null ? null : message.replaceAll("\\s+", " ");
  }
}
