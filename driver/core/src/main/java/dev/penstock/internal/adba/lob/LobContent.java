package dev.penstock.internal.adba.lob;

/**
 * Where a LOB's data lives. Offsets count units from 0. A unit is a code point, and bytes travel as
 * the code points 0 to 255, which a String stores one to a byte.
 */
sealed interface LobContent permits LargeObject, PrivateCopy {
  LobStep<Long> length();

  LobStep<String> read(long offset, int count);

  /** Overwrites and extends, and yields how many units that was. */
  LobStep<Integer> write(long offset, String data);

  /** Yields the new length. */
  LobStep<Long> truncate(long length);

  /** The offset of the first match at or after this one, or -1. An empty target matches nothing. */
  LobStep<Long> find(LobContent target, long offset);
}
