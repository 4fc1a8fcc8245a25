package dev.penstock.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.wire.Unicode;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a URL in libpq's or pgjdbc's form. */
final class UrlParser {
  private static final String ORIGIN = "the URL";

  // No @ may follow the host before the query: it would be a sign of a / in the password.
  private static final Pattern FORM =
      Pattern.compile(
          "(?<scheme>(?:jdbc:postgresql|postgres(?:ql)?)://)"
              + "(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*|[^/=]*))?@)?"
              + "(?<place>(?<hosts>[^/?@]*+)(?:/(?<database>[^?@]*+))?)"
              + "(?:\\?(?<query>.*))?",
          Pattern.DOTALL);
  private static final Pattern WITHOUT_HOST =
      Pattern.compile(
          "jdbc:postgresql:(?:/|(?<database>[^/?@]*))(?:\\?(?<query>.*))?", Pattern.DOTALL);
  private static final Pattern HOST =
      Pattern.compile("(?:\\[(?<address>[^\\[\\]]+)]|(?<name>[^:\\[\\]\\s]*))(?::(?<port>\\d*))?");

  private final List<Given> options = new ArrayList<>();

  /** pgjdbc reads a plus as a space, and libpq does not. */
  private final boolean jdbc;

  private UrlParser(boolean jdbc) {
    this.jdbc = jdbc;
  }

  static ConnectionString parse(String url) {
    if (!Unicode.fitsCString(url)) {
      throw bad("holds a NUL or half of a surrogate pair");
    }
    return new UrlParser(url.startsWith("jdbc:")).read(url);
  }

  private ConnectionString read(String url) {
    String base;
    Matcher parts = FORM.matcher(url);
    if (parts.matches()) {
      String user = parts.group("user");
      base = parts.group("scheme") + (user == null ? "" : user + "@") + parts.group("place");
      add("user", user, false);
      add("password", parts.group("password"), false);
      readHosts(parts.group("hosts"));
    } else if (parts.usePattern(WITHOUT_HOST).matches()) {
      base = url.split("\\?", 2)[0];
    } else if (url.matches("(?s)postgres(?:ql)?\\+\\w+://.*")) {
      throw bad(
          "names a driver after a + in its scheme, as SQLAlchemy's do; start it with postgresql://");
    } else {
      throw malformed();
    }
    add("dbname", parts.group("database"), jdbc);
    return new ConnectionString(
        base, options, readQuery(Objects.requireNonNullElse(parts.group("query"), "")));
  }

  private void readHosts(String hosts) {
    List<String> names = new ArrayList<>();
    List<String> ports = new ArrayList<>();
    for (String host : hosts.split(",", -1)) {
      Matcher parts = HOST.matcher(host);
      if (!parts.matches()) {
        throw malformed();
      }
      names.add(Objects.requireNonNullElse(parts.group("address"), parts.group("name")));
      ports.add(Objects.requireNonNullElse(parts.group("port"), ""));
    }
    add("host", String.join(",", names), false);
    add("port", String.join(",", ports), false);
  }

  /** An empty part is one that was left out. */
  private void add(String key, @Nullable String encoded, boolean plusIsSpace) {
    if (encoded != null && !encoded.isEmpty()) {
      options.add(new Given(key, decode(encoded, plusIsSpace), ORIGIN));
    }
  }

  private List<ConnectionString.Pair> readQuery(String query) {
    List<ConnectionString.Pair> pairs = new ArrayList<>();
    boolean afterPassword = false;
    // With a ? in the password, the query up to the last @ would be the rest of that password.
    int doubtfulUpTo = query.lastIndexOf('@');
    int start = 0;
    for (String pair : query.split("&", -1)) {
      String[] halves = (jdbc && pair.equals("ssl") ? "ssl=true" : pair).split("=", 2);
      if (halves.length == 2 && !halves[0].isEmpty()) {
        // In libpq this asks for less than in pgjdbc.
        String key = !jdbc && pair.equals("ssl=true") ? "requiressl" : decode(halves[0], jdbc);
        Given option =
            new Given(key, decode(halves[1], jdbc), ORIGIN, !afterPassword && start > doubtfulUpTo);
        pairs.add(new ConnectionString.Pair(option, pair));
        afterPassword |= ConnectionString.mayRunOn(option);
      } else if (!pair.isEmpty()) {
        throw bad(
            "has an option that is not key=value; write any & or ? in a password as %26 or %3F");
      }
      start += pair.length() + 1;
    }
    return pairs;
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

  private static IllegalArgumentException malformed() {
    return bad(
        "must look like postgresql://user:password@host:5432/database?key=value or"
            + " jdbc:postgresql://host:5432/database, with an IPv6 address in brackets, and with"
            + " any of @ / ? % in a password or name percent-encoded");
  }

  private static IllegalArgumentException bad(String what) {
    return new IllegalArgumentException("The URL " + what + ".");
  }
}
