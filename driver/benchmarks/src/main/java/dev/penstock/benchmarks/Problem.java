package dev.penstock.benchmarks;

/** A contender's wrong answer, failure or hang, which takes it out of a case. */
final class Problem extends Exception {
  Problem(String message) {
    super(message);
  }
}
