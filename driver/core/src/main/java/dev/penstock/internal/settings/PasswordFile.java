package dev.penstock.internal.settings;

import dev.penstock.internal.net.Host;
import dev.penstock.internal.net.Passwords;
import dev.penstock.internal.protocol.auth.Password;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Looks in a .pgpass file, anew for each login. A line is host:port:database:user:password. */
record PasswordFile(Path file, String database, String user) implements Passwords {
  @Override
  public @Nullable Password find(Host host) {
    for (String line : read().lines().filter(line -> !line.startsWith("#")).toList()) {
      String password = passwordIn(line, host.name(), host.port());
      if (password == null && Routes.SOCKET_FOLDERS.contains(host.name())) {
        password = passwordIn(line, "localhost", host.port());
      }
      if (password != null) {
        return password.isEmpty() ? null : new Password(password, file.toString());
      }
    }
    return null;
  }

  private String read() {
    if (!Files.isRegularFile(file)) {
      return "";
    }
    try {
      PosixFileAttributeView posix = Files.getFileAttributeView(file, PosixFileAttributeView.class);
      if (posix != null
          && !PosixFilePermissions.toString(posix.readAttributes().permissions())
              .endsWith("------")) {
        return ignore("others have access to it. Run chmod 600 on it");
      }
      return TextFiles.read(file);
    } catch (IOException e) {
      return ignore("it cannot be read: " + e);
    }
  }

  private String ignore(String why) {
    Logger.getLogger("dev.penstock")
        .warning(() -> "The password file %s is ignored, because %s.".formatted(file, why));
    return "";
  }

  /** Null if the line is for another login. */
  private @Nullable String passwordIn(String line, String host, int port) {
    int position = 0;
    for (String wanted : List.of(host, Integer.toString(port), database, user)) {
      position = afterField(line, position, wanted);
      if (position < 0) {
        return null;
      }
    }
    StringBuilder password = new StringBuilder();
    for (; position < line.length() && line.charAt(position) != ':'; position++) {
      position = unescaped(line, position);
      password.append(line.charAt(position));
    }
    return password.toString();
  }

  /** Led by what is wanted, so that the colons of an IPv6 address need no escape. -1 if unequal. */
  private static int afterField(String line, int start, String wanted) {
    if (line.startsWith("*:", start)) {
      return start + 2;
    }
    int position = start;
    for (int i = 0; i < wanted.length(); i++) {
      position = unescaped(line, position);
      if (position >= line.length() || line.charAt(position++) != wanted.charAt(i)) {
        return -1;
      }
    }
    return line.startsWith(":", position) ? position + 1 : -1;
  }

  private static int unescaped(String line, int position) {
    return position + 1 < line.length() && line.charAt(position) == '\\' ? position + 1 : position;
  }
}
