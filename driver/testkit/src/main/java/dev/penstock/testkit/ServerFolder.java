package dev.penstock.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A temporary folder in which a server runs, and which never outlives this JVM. */
final class ServerFolder {
  static final String UNPRIVILEGED_USER = "nobody";

  /**
   * Waits for its input to end, which happens however the JVM dies, even by SIGKILL. SIGQUIT is
   * PostgreSQL's immediate shutdown, whose last step removes the pid file.
   */
  private static final String JANITOR =
      """
      trap '' HUP INT TERM PIPE
      read -r _
      pid_file="$1/data/postmaster.pid"
      if [ -f "$pid_file" ] && read -r pid <"$pid_file" && kill -QUIT "${pid#-}"; then
        tries=0
        while [ -f "$pid_file" ] && [ $((tries += 1)) -lt 500 ]; do sleep 0.02; done
      fi
      rm -rf "$1" || { sleep 1; rm -rf "$1"; }
      """;

  private static @Nullable ServerFolder scratch;

  /** The folder of the programs to run, if not the usual one. */
  @Nullable Path binaries;

  private final Path root;
  private final Command janitor;
  private final List<String> launcher = new ArrayList<>();

  ServerFolder() throws IOException {
    root = Files.createTempDirectory("penstock-postgres-").toAbsolutePath();
    janitor = Command.start(Path.of("/"), List.of("sh", "-c", JANITOR, "janitor", root.toString()));
  }

  /** Makes an empty folder that lasts as long as this JVM. */
  static synchronized Path scratch(String name) throws IOException {
    if (scratch == null) {
      scratch = new ServerFolder();
      // Lets a server's user reach the embedded binaries.
      Files.setPosixFilePermissions(scratch.root, PosixFilePermissions.fromString("rwx--x--x"));
    }
    return Files.createTempDirectory(scratch.root, name);
  }

  /** Writes a file for its owner's eyes only, as PostgreSQL and psql demand of a key. */
  static Path writePrivately(Path file, String content) throws IOException {
    Files.writeString(file, content);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    return Files.setOwner(file, Files.getOwner(file.resolve("..").normalize()));
  }

  /** Under root, hands the folder to another user and returns true: servers refuse root. */
  boolean dropPrivileges() throws IOException {
    if (!Command.run(root, List.of("id", "-u")).equals("0")) {
      return false;
    }
    Command.run(root, List.of("chown", "-R", UNPRIVILEGED_USER, root.toString()));
    if (System.getProperty("os.name").equals("Linux")) {
      String group = Command.run(root, List.of("id", "-g", UNPRIVILEGED_USER));
      launcher.addAll(
          List.of("setpriv", "--reuid", UNPRIVILEGED_USER, "--regid", group, "--clear-groups"));
    } else {
      launcher.addAll(List.of("sudo", "-u", UNPRIVILEGED_USER));
    }
    return true;
  }

  Path root() {
    return root;
  }

  Path resolve(String name) {
    return root.resolve(name);
  }

  /** Sets an environment variable for the programs that are run from now on. */
  void setVariable(String name, String value) {
    launcher.addAll(List.of("env", name + "=" + value));
  }

  /** Runs one of PostgreSQL's programs on the folder {@code data}. */
  void run(String program, String... arguments) throws IOException {
    var words = new ArrayList<>(launcher);
    words.add(
        (binaries == null ? PostgresBinaries.locate() : binaries).resolve(program).toString());
    words.addAll(List.of("-D", resolve("data").toString()));
    words.addAll(List.of(arguments));
    Command.run(root, words);
  }

  /** Stops the server, if it runs, and deletes everything. */
  void delete() throws IOException {
    janitor.await();
  }
}
