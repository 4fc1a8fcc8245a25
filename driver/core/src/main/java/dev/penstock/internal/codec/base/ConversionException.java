package dev.penstock.internal.codec.base;

import org.jspecify.annotations.Nullable;

/**
 * A value cannot be converted exactly. A codec says what the problem is, and the caller that knows
 * the column or parameter adds that with {@link #about}. No field ever quotes the value.
 *
 * <p>It is a ClassCastException because ADBA promises one.
 */
public final class ConversionException extends ClassCastException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String subject;
  private final String problem;
  private final @Nullable String advice;

  /** The problem is a clause, such as "the value is out of range". */
  public ConversionException(String problem) {
    this(null, problem, null, null);
  }

  /** The advice is a sentence, without its full stop. */
  public ConversionException(String problem, @Nullable String advice) {
    this(null, problem, advice, null);
  }

  private ConversionException(
      @Nullable String subject,
      String problem,
      @Nullable String advice,
      @Nullable Throwable cause) {
    super(
        (subject == null ? "" : subject + ": ")
            + problem
            + "."
            + (advice == null ? "" : " " + advice + "."));
    this.subject = subject;
    this.problem = problem;
    this.advice = advice;
    initCause(cause);
  }

  /** The application's code failed. Its message may quote the value, so it is only the cause. */
  public static ConversionException thrownBy(String thrower, Throwable thrown) {
    return new ConversionException(
        null, thrower + " threw " + thrown.getClass().getSimpleName(), "See the cause", thrown);
  }

  public static ConversionException malformed() {
    return new ConversionException("the server sent a malformed value");
  }

  public static ConversionException unrelated() {
    return new ConversionException("the driver has no conversion between the two");
  }

  public static ConversionException outOfRange() {
    return new ConversionException("the value is out of range");
  }

  static ConversionException inexact() {
    return new ConversionException("the value does not fit exactly");
  }

  public static void requireLength(int actual, int expected) {
    if (actual != expected) {
      throw new ConversionException("the server sent " + actual + " bytes instead of " + expected);
    }
  }

  /** What is wrong, without the place or the advice. */
  public String problem() {
    return problem;
  }

  /** What to do about it, if the code that failed can tell. */
  public @Nullable String advice() {
    return advice;
  }

  /** The same failure, for a part of a value, such as a record's component. */
  public ConversionException inside(String part) {
    return new ConversionException(subject, "at " + part + ", " + problem, advice, getCause());
  }

  /** The same failure, with this advice unless it has its own. */
  public ConversionException orAdvise(@Nullable String fallback) {
    return advice == null ? withAdvice(fallback) : this;
  }

  /** The same failure, with this advice in place of its own. */
  public ConversionException withAdvice(@Nullable String better) {
    return new ConversionException(subject, problem, better, getCause());
  }

  /**
   * The failure as the application gets it. The subject is like "Cannot send parameter $1", or null
   * if the problem names the place itself.
   */
  public ConversionException about(@Nullable String subject) {
    ConversionException reported = new ConversionException(subject, problem, advice, getCause());
    reported.recordStack();
    return reported;
  }

  /**
   * Trying a conversion that may fail is routine, so only {@link #about} pays for a stack trace.
   */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // it touches no state
  public Throwable fillInStackTrace() {
    return this;
  }

  private void recordStack() {
    super.fillInStackTrace();
  }
}
