package dev.penstock.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL in JDBC's or libpq's form. No message quotes any of it, since a stray character in a
 * password can move that password into any other part.
 *
 * @param database empty if the URL names none
 * @param options the query's keys and values, and any user and password from before the host
 * @param base the URL without its password and its query
 */
record ConnectionUrl(String host, int port, String database, List<Option> options, String base) {
  /**
   * One key and its value.
   *
   * @param inQuery both as the query has them, or empty for one from before the host
   * @param quotable false for a key that follows the password, as it may be the rest of it
   */
  record Option(String key, String value, String inQuery, boolean quotable) {
    @Override
    public String toString() {
      return quotable ? '"' + key + '"' : "after the password (write any & in that as %26)";
    }
  }

  private static final Pattern FORM =
      Pattern.compile(
          "(?<scheme>jdbc:postgresql|postgres(?:ql)?)://"
              + "(?:(?<user>[^:/?]*)(?<secret>:(?<password>[^/?]*))?@)?"
              + "(?<place>(?<host>\\[[0-9A-Fa-f:.]+]|[^:/?@\\[\\]\\s]*)(?::(?<port>[0-9]{1,5}))?"
              + "(?:/(?<database>[^?@]*))?)"
              + "(?:\\?(?<query>.*))?",
          Pattern.DOTALL);

  static ConnectionUrl parse(String url) {
    Matcher parts = FORM.matcher(url);
    if (!parts.matches()) {
      throw bad(
          "must look like postgresql://user:password@host:5432/database?key=value or"
              + " jdbc:postgresql://host:5432/database, with one host, and with any of @ / ? % in"
              + " a password or name percent-encoded");
    }
    String host = decode(parts.group("host").replaceAll("[\\[\\]]", ""), false);
    int port = parts.group("port") == null ? 5432 : Integer.parseInt(parts.group("port"));
    if (port < 1 || port > 65_535) {
      throw bad("has a port outside 1 to 65535");
    } else if (host.contains(",") || host.startsWith("/")) {
      throw bad("must name one host, reached over TCP");
    }

    List<Option> options = new ArrayList<>();
    String user = parts.group("user");
    if (user != null && !user.isEmpty()) {
      options.add(new Option("user", decode(user, false), "", true));
    }
    if (parts.group("password") != null) {
      options.add(new Option("password", decode(parts.group("password"), false), "", true));
    }
    // pgjdbc reads a plus as a space, and libpq does not.
    boolean jdbc = parts.group("scheme").startsWith("jdbc");
    boolean quotable = true;

    for (String pair :
        parts.group("query") == null ? new String[0] : parts.group("query").split("&", -1)) {
      int equals = pair.indexOf('=');
      if (equals > 0) {
        String key = decode(pair.substring(0, equals), jdbc);
        options.add(new Option(key, decode(pair.substring(equals + 1), jdbc), pair, quotable));
        quotable &= !UrlOptions.normalize(key).equals("password");
      } else if (!pair.isEmpty()) {
        throw bad("has an option that is not key=value");
      }
    }
    return new ConnectionUrl(
        host.isEmpty() ? "localhost" : host,
        port,
        parts.group("database") == null ? "" : decode(parts.group("database"), jdbc),
        options,
        parts.group("scheme") + (user == null ? "://" : "://" + user + "@") + parts.group("place"));
  }

  private static String decode(String text, boolean plusIsSpace) {
    byte[] raw = (plusIsSpace ? text.replace('+', ' ') : text).getBytes(UTF_8);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      for (int i = 0; i < raw.length; i++) {
        bytes.write(
            raw[i] == '%'
                ? HexFormat.fromHexDigit(raw[++i]) << 4 | HexFormat.fromHexDigit(raw[++i])
                : raw[i]);
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.toByteArray())).toString();
    } catch (NumberFormatException | IndexOutOfBoundsException | CharacterCodingException e) {
      throw bad("has a % that does not encode UTF-8; write a percent sign as %25");
    }
  }

  private static IllegalArgumentException bad(String what) {
    return new IllegalArgumentException("The URL " + what + ".");
  }

  @Override
  public String toString() {
    return base;
  }
}
