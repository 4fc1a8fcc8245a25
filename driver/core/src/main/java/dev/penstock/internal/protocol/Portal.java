package dev.penstock.internal.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.internal.mapping.Columns;
import org.jspecify.annotations.Nullable;

/** A named portal, which keeps a statement's unread rows until its transaction ends. */
public final class Portal {

  final byte[] nameBytes;
  final int pageSize;
  @Nullable Columns columns;

  /** The number must be new to the transaction. */
  public Portal(long number, int pageSize) {
    this.nameBytes = ("penstock_portal_" + number).getBytes(US_ASCII);
    this.pageSize = pageSize;
  }

  public String name() {
    return new String(nameBytes, US_ASCII);
  }
}
