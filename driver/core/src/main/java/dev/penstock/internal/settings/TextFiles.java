package dev.penstock.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the files that people write by hand. */
final class TextFiles {
  private TextFiles() {}

  /** Less the byte order mark that some editors put first, which would hide the first line. */
  static String read(Path file) throws IOException {
    String text = new String(Files.readAllBytes(file), UTF_8);
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }
}
