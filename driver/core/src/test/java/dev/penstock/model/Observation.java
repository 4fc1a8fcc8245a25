package dev.penstock.model;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** What was seen of one step. The driver's threads write it; the model reads it afterwards. */
final class Observation {
  /** Completes as the step's stage did, once that has been recorded here. */
  final CompletableFuture<Object> settled = new CompletableFuture<>();

  /** What {@code onError} had been given, before and after the stage settled. */
  final List<Throwable> handled = new CopyOnWriteArrayList<>();

  final List<Throwable> handledLate = new CopyOnWriteArrayList<>();

  /** Each run of a local action, and each last signal to a subscriber. */
  final List<Outcome> signals = new CopyOnWriteArrayList<>();

  volatile Outcome outcome;
  volatile Throwable failure;
  volatile boolean hasHandler;

  /** Its place among the program's stages, in the order that they settled. */
  volatile int place;

  /** The answers of {@code cancel} and {@code setRollbackOnly}; null if not called. */
  volatile Boolean cancelAnswer;

  volatile Boolean vetoAnswer;

  void onError(Throwable error) {
    (outcome == null ? handled : handledLate).add(error);
  }

  @Override
  public String toString() {
    return (outcome == null ? "NEVER SETTLED" : "(" + place + ") " + outcome)
        + (cancelAnswer == null ? "" : ", cancel: " + cancelAnswer)
        + (vetoAnswer == null ? "" : ", setRollbackOnly: " + vetoAnswer);
  }
}
