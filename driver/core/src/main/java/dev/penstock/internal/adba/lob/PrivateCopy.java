package dev.penstock.internal.adba.lob;

/** A value that was read from a row. Changes to it stay in memory. */
final class PrivateCopy implements LobContent {
  private final StringBuilder text;
  private int length;

  // The last offset looked up and its index in the text, so that streaming takes linear time.
  private int knownOffset;
  private int knownIndex;

  PrivateCopy(String content) {
    text = new StringBuilder(content);
    length = content.codePointCount(0, content.length());
  }

  /** Another session's thread may ask, to send it as a parameter. */
  synchronized String content() {
    return text.toString();
  }

  private int indexOf(long offset) {
    int clamped = (int) Math.min(offset, length);
    knownIndex = text.offsetByCodePoints(knownIndex, clamped - knownOffset);
    knownOffset = clamped;
    return knownIndex;
  }

  @Override
  public LobStep<Long> length() {
    return new LobStep.Done<>((long) length);
  }

  @Override
  public LobStep<String> read(long offset, int count) {
    return new LobStep.Done<>(text.substring(indexOf(offset), indexOf(offset + count)));
  }

  @Override
  public synchronized LobStep<Integer> write(long offset, String data) {
    int count = data.codePointCount(0, data.length());
    int end = indexOf(offset + count);
    text.replace(indexOf(offset), end, data);
    length = Math.max(length, Math.toIntExact(offset + count));
    return new LobStep.Done<>(count);
  }

  @Override
  public synchronized LobStep<Long> truncate(long newLength) {
    text.setLength(indexOf(newLength));
    length = knownOffset;
    return length();
  }

  @Override
  public LobStep<Long> find(LobContent target, long offset) {
    return target
        .read(0, Integer.MAX_VALUE)
        .map(
            sought -> {
              int from = indexOf(offset);
              int found = sought.isEmpty() ? -1 : text.indexOf(sought, from);
              return found < 0 ? -1 : offset + text.codePointCount(from, found);
            });
  }
}
