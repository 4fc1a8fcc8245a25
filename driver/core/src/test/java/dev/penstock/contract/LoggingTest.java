package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import jdk.incubator.sql2.OperationGroup;
import org.junit.jupiter.api.Test;

class LoggingTest extends Fixture {
  private static final String NOTICE = "do $$ begin raise notice '%', 'hel' || 'lo'; end $$";

  private final LogCapture log = new LogCapture();

  @Test
  void groupsInheritTheLoggerAndEachEventHasItsLevel() {
    session.logger(log.logger);
    doOneOfEverything(session.operationGroup());
    assertThat(log.text(Level.INFO)).containsIgnoringCase("group");
    assertThat(log.text(Level.CONFIG)).isNotEmpty();
    assertThat(log.text(Level.FINE)).contains("hello");
    assertThat(log.text(Level.WARNING)).contains("user bug");
    assertThat(log.text(Level.SEVERE)).isEmpty();
    assertThat(
            log.text(
                Level.INFO, Level.CONFIG, Level.FINE, Level.FINER, Level.FINEST, Level.WARNING))
        .doesNotContain("private value");
  }

  @Test
  void groupsOwnLoggerReplacesTheInheritedOne() {
    var own = new LogCapture();
    session.logger(log.logger);
    doOneOfEverything(session.operationGroup().logger(own.logger));
    assertThat(own.text(Level.FINE, Level.WARNING)).contains("hello", "user bug");
    assertThat(log.text(Level.FINE, Level.WARNING)).doesNotContain("hello", "user bug");
    assertThatNullPointerException().isThrownBy(() -> session.logger(null));
  }

  @Test
  void defaultLoggerShowsOnlyWarnings() {
    Logger root = Logger.getLogger("");
    root.addHandler(log);
    closeAfterTest(() -> root.removeHandler(log));
    doOneOfEverything(session.operationGroup());
    assertThat(log.records).extracting(LogRecord::getLevel).containsOnly(Level.WARNING);
  }

  private void doOneOfEverything(OperationGroup<Object, Object> group) {
    group.submit();
    execute(group, NOTICE);
    value(group, "select length($1)", "private value");
    Consumer<Throwable> buggy =
        error -> {
          throw new ArithmeticException("user bug");
        };
    submit(group.operation(DIVIDE_BY_ZERO).onError(buggy));
    await(session.closeOperation());
  }
}
