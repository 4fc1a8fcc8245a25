package dev.penstock.internal.common;

import java.util.logging.Level;
import java.util.logging.Logger;

/** The driver's own logger, and the guard around users' callbacks. */
public final class Log {
  public static final Logger DEFAULT = Logger.getLogger("dev.penstock");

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
