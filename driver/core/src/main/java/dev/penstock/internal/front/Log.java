package dev.penstock.internal.front;

import java.util.logging.Level;
import java.util.logging.Logger;

/** The driver's own logger, and the guard around users' callbacks. */
public final class Log {
  public static final Logger DEFAULT = Logger.getLogger("dev.penstock");

  static {
    // ADBA logs each group at INFO, which the JDK would print unasked.
    if (DEFAULT.getLevel() == null) {
      DEFAULT.setLevel(Level.WARNING);
    }
  }

  private Log() {}

  /** Runs a callback whose failure has no operation to fail. */
  public static void guard(Logger logger, String what, Runnable callback) {
    try {
      callback.run();
    } catch (Throwable thrown) {
      logger.log(Level.WARNING, what + " threw", thrown);
    }
  }
}
