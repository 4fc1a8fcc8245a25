package dev.penstock.spring;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** A mistake in the properties. Spring's own exceptions for that would print the value. */
final class SettingsException extends IllegalArgumentException {
  SettingsException(String message) {
    super(message);
  }

  SettingsException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Has Boot print the message in place of a stack trace. */
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static final class Analyzer extends AbstractFailureAnalyzer<SettingsException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, SettingsException cause) {
      return new FailureAnalysis(cause.getMessage(), "Correct the penstock.* properties.", cause);
    }
  }
}
