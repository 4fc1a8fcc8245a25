package dev.penstock.api;

import java.util.Map;

/**
 * Something that the server said which is no error.
 *
 * @param severity such as NOTICE or WARNING, never translated
 * @param fields all that the server sent, by the field codes of the protocol's NoticeResponse
 */
public record Notice(
    String severity, String sqlState, String message, Map<Character, String> fields) {
  /** Copies the fields. */
  public Notice {
    fields = Map.copyOf(fields);
  }
}
