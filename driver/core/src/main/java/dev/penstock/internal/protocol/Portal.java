package dev.penstock.internal.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.penstock.internal.mapping.Columns;
import org.jspecify.annotations.Nullable;

/** A named portal, which keeps a statement's unread rows until its transaction ends. */
public final class Portal {
  private final String name;
  final byte[] nameBytes;
  final int pageSize;
  @Nullable Columns columns;

  /** The number must be new to the transaction. */
  public Portal(long number, int pageSize) {
    this.name = "penstock_portal_" + number;
    this.nameBytes = name.getBytes(US_ASCII);
    this.pageSize = pageSize;
  }

  /** The statement that frees it early. */
  public String closeSql() {
    return "CLOSE " + name;
  }
}
