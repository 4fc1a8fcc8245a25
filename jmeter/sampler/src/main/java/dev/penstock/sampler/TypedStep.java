package dev.penstock.sampler;

import java.util.List;

/** A step that the server has checked. It {@code writes} if a read-only transaction refused it. */
record TypedStep(
    String name, boolean isTransaction, boolean writes, List<TypedStatement> statements) {}
