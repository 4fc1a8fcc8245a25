package dev.penstock.internal.front;

import java.util.concurrent.CompletableFuture;

/** Makes the JVM wait for submitted work, which it would not do for the daemon network threads. */
public final class Keeper {
  private Keeper() {}

  public static void holdJvmUntil(CompletableFuture<?> finished) {
    Thread keeper = new Thread(finished::join, "penstock-close");
    keeper.setDaemon(false);
    keeper.start();
  }
}
