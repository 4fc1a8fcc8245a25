package dev.penstock.internal.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads libpq's other form: {@code host=db1 dbname=shop password='two words'}. */
final class PairParser {
  private static final Pattern KEY = Pattern.compile("\\s*+(\\w++)\\s*+=\\s*+");
  private static final Pattern NEXT_KEY = Pattern.compile("(?<=\\s)\\w++=");
  private static final Pattern BARE = Pattern.compile("(?s)(?!')((?:[^\\s\\\\]++|\\\\.?)*+)");
  private static final Pattern QUOTED = Pattern.compile("(?s)'((?:[^'\\\\]++|\\\\.)*+)'");
  private static final Pattern END = Pattern.compile("\\s*+\\z");

  private static final Pattern ADO_NET =
      Pattern.compile("(?i)\\s*+(?:server|host|data source|user id|port)\\s*+=[^;'=]*+;");

  private final String text;
  private final Matcher matcher;
  private int position;

  private PairParser(String text) {
    this.text = text;
    matcher = KEY.matcher(text).useTransparentBounds(true);
  }

  static ConnectionString parse(String text) {
    if (ADO_NET.matcher(text).lookingAt()) {
      throw bad(
          "has semicolons between its pairs, as in ADO.NET; write libpq's names with spaces between, such as host=db1 dbname=shop user=app");
    }
    return new PairParser(text).read();
  }

  private ConnectionString read() {
    List<ConnectionString.Pair> pairs = new ArrayList<>();
    boolean afterPassword = false;
    do {
      int start = position;
      if (!take(KEY)) {
        throw bad(
            "must be a URL, such as postgresql://user:password@host:5432/database, or pairs, such"
                + " as host=db1 dbname=shop, with any value that has a space in single quotes");
      }
      String key = matcher.group(1);
      if (take(NEXT_KEY)) {
        // libpq would take the next pair, which may be the password or sslmode, as the value.
        throw bad("has a key without a value; write an empty value as ''");
      } else if (!take(QUOTED) && !take(BARE)) {
        throw bad("has a quote that is not closed; write a quote within a value as \\'");
      }
      String value = matcher.group(1).replaceAll("(?s)\\\\(.?)", "$1");
      Given option = new Given(key, value, "the connection string", !afterPassword);
      pairs.add(new ConnectionString.Pair(option, text.substring(start, position).strip()));
      afterPassword |= ConnectionString.mayRunOn(option);
    } while (!take(END));
    return new ConnectionString("", List.of(), pairs);
  }

  private boolean take(Pattern pattern) {
    boolean found = matcher.usePattern(pattern).region(position, text.length()).lookingAt();
    if (found) {
      position = matcher.end();
    }
    return found;
  }

  private static IllegalArgumentException bad(String what) {
    return new IllegalArgumentException("The connection string " + what + ".");
  }
}
