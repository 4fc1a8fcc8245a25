package dev.penstock.internal.engine;

import org.jspecify.annotations.Nullable;

/** A part of a transaction that can be undone by itself. The lease's thread owns its state. */
public final class Savepoint {
  /** With its depth, the name of one that the body of a {@code transaction} call has. */
  public static final String OF_BODY = "penstock_";

  final String name;

  /** Null for the part that stands for the whole transaction. */
  @Nullable Savepoint outer;

  /** The first failure in it that the server does not know of. */
  volatile @Nullable Throwable failure;

  /** Why no more of it is to be sent, once somebody has given up on it. */
  volatile @Nullable Throwable abortedFor;

  boolean released;

  /** Any thread may make one, ahead of {@link Transaction#savepoint}. */
  public Savepoint(String name) {
    this.name = name;
  }

  boolean isWithin(Savepoint other) {
    for (Savepoint each = this; each != null; each = each.outer) {
      if (each == other) {
        return true;
      }
    }
    return false;
  }
}
