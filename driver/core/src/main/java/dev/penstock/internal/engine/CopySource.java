package dev.penstock.internal.engine;

import dev.penstock.internal.protocol.CopyIn;

/** What feeds a {@link Call#copyIn}. */
public interface CopySource extends CopyIn {}
