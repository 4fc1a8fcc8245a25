package dev.penstock.sampler;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the user's files, which are UTF-8 with or without a byte order mark. */
final class TextFile {
  /** As cells in memory, a CSV file takes many times its size. */
  private static final long MOST_BYTES = 20_000_000;

  private TextFile() {}

  static String read(Path file) {
    try {
      if (Files.size(file) > MOST_BYTES) {
        throw new SqlLoadException(
            "%s is above the limit of %s MB. Use a part of it."
                .formatted(file, MOST_BYTES / 1_000_000));
      }
      return Files.readString(file).replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new SqlLoadException(file + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException e) {
      throw new SqlLoadException(file + " cannot be read. Check its path and its permissions.");
    }
  }
}
