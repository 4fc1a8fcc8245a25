package dev.penstock.contract;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Keeps all that its logger is told. */
final class LogCapture extends Handler {
  final Logger logger = Logger.getAnonymousLogger();
  final List<LogRecord> records = new CopyOnWriteArrayList<>();

  LogCapture() {
    logger.setUseParentHandlers(false);
    logger.setLevel(Level.ALL);
    logger.addHandler(this);
  }

  /** Returns the formatted records of these levels, stack traces included. */
  String text(Level... levels) {
    return records.stream()
        .filter(record -> List.of(levels).contains(record.getLevel()))
        .map(new SimpleFormatter()::format)
        .collect(joining());
  }

  @Override
  public void publish(LogRecord record) {
    records.add(record);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
