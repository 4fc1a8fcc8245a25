package dev.penstock.internal.adba;

import org.jspecify.annotations.Nullable;

/** Members that depend on each other: after one fails, the rest are skipped up to a catch. */
final class Chain {
  /** The first failure since the last catch. */
  @Nullable Throwable failure;
}
