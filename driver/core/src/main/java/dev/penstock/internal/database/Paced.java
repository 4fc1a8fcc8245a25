package dev.penstock.internal.database;

/** Work that goes at the pace of the application's subscriber, and so might never end. */
interface Paced {
  /** Whether it has waited for its subscriber ever since this was last asked. */
  boolean checkStalled();

  /** Fails it, and stops it on the server even if that aborts its transaction. */
  void abandon(RuntimeException reason);
}
