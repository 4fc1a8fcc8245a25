package dev.penstock.internal.engine;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Work that goes at the pace of the application's subscriber, and so might never end. */
public interface PacedWork {
  /** Whether it has waited for its subscriber ever since this was last asked. */
  boolean checkStalled();

  /** Fails it, and stops it on the server even if that aborts its transaction. */
  void abandon(RuntimeException reason);

  static PacedWork of(BooleanSupplier checkStalled, Consumer<RuntimeException> abandon) {
    return new PacedWork() {
      @Override
      public boolean checkStalled() {
        return checkStalled.getAsBoolean();
      }

      @Override
      public void abandon(RuntimeException reason) {
        abandon.accept(reason);
      }
    };
  }
}
