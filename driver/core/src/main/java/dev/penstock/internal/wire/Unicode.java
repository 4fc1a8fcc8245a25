package dev.penstock.internal.wire;

/** Finds text that UTF-8 cannot carry, which the JDK would send with question marks in it. */
public final class Unicode {
  private Unicode() {}

  /** Whether the text can be sent where a NUL would end it: as SQL, a name or a password. */
  public static boolean fitsCString(String text) {
    return text.indexOf(0) < 0 && isWellFormed(text);
  }

  public static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
          return false;
        }
        i++;
      }
    }
    return true;
  }
}
