package dev.penstock.internal.engine;

/** A transaction around the caller, such as Spring's, that a Database's statements do not join. */
public interface OuterTransaction {
  /** Whether it could still roll back. Any thread may ask. */
  boolean isOpen();
}
