package dev.penstock.r2dbc;

import dev.penstock.type.Json;
import java.util.regex.Pattern;

/**
 * Tells when a Json's String was probably meant as JSON text. That is what r2dbc-postgresql's Json
 * holds, while Penstock's would send it as one JSON string.
 */
final class JsonStrings {
  private static final Pattern JSON_TEXT =
      Pattern.compile("(?s)\\{.*}|\\[.*]|\".*\"|true|false|null|-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");

  private JsonStrings() {}

  static boolean isAmbiguous(Json json) {
    return json.value() instanceof CharSequence text
        && JSON_TEXT.matcher(text.toString().strip()).matches();
  }
}
