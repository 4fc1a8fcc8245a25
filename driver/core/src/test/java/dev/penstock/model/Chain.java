package dev.penstock.model;

import dev.penstock.model.Database.Certainty;

/** Whether the session or a group is skipping its members, and why. */
final class Chain {
  private final Chain outer;

  /** PERHAPS after a failure in user code: the members that were already sent still run. */
  private Certainty skipping = Certainty.NO;

  private Observation firstFailure;
  private int failures;

  Chain(Chain outer) {
    this.outer = outer;
  }

  Certainty skipping() {
    return outer == null ? skipping : skipping.or(outer.skipping());
  }

  /** Whether one of its own members has failed since the last catch. */
  boolean hasFailed() {
    return failures > 0;
  }

  /** The exception that every skip must name, or null if there is more than one candidate. */
  Throwable soleCause() {
    if (outer != null && outer.skipping() != Certainty.NO) {
      return failures == 0 && skipping == Certainty.NO ? outer.soleCause() : null;
    }
    boolean sole = failures == 1 && !firstFailure.outcome.equals(Outcome.SKIPPED);
    return sole ? firstFailure.failure : null;
  }

  void fail(Observation failure, Certainty skipsTheRest) {
    if (failures++ == 0) {
      firstFailure = failure;
    }
    skip(skipsTheRest);
  }

  void skip(Certainty certainty) {
    skipping = skipping.or(certainty);
  }

  /** Notes that nothing more was sent ahead of a failure in user code. */
  void skipWhereUnsure() {
    if (skipping == Certainty.PERHAPS) {
      skipping = Certainty.YES;
    }
    if (outer != null) {
      outer.skipWhereUnsure();
    }
  }

  void reset() {
    skipping = Certainty.NO;
    firstFailure = null;
    failures = 0;
  }
}
