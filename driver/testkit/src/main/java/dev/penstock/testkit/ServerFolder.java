package dev.penstock.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A temporary folder in which PostgreSQL's programs run, and which never outlives this JVM. */
final class ServerFolder {
  private static final String UNPRIVILEGED_USER = "nobody";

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

  private final Path root;
  private final Command janitor;
  private final List<String> launcher = new ArrayList<>();
  private Path binaries;

  ServerFolder() throws IOException {
    root = Files.createTempDirectory("penstock-postgres-").toAbsolutePath();
    binaries = root;
    janitor = Command.start(Path.of("/"), List.of("sh", "-c", JANITOR, "janitor", root.toString()));
  }

  /** Finds the programs and, since they refuse to run as root, a user to run them. */
  void prepare() throws IOException {
    binaries = PostgresBinaries.locate(root);
    if (!Command.run(root, List.of("id", "-u")).equals("0")) {
      return;
    }
    Command.run(root, List.of("chown", "-R", UNPRIVILEGED_USER, root.toString()));
    if (System.getProperty("os.name").equals("Linux")) {
      String group = Command.run(root, List.of("id", "-g", UNPRIVILEGED_USER));
      launcher.addAll(
          List.of("setpriv", "--reuid", UNPRIVILEGED_USER, "--regid", group, "--clear-groups"));
    } else {
      launcher.addAll(List.of("sudo", "-u", UNPRIVILEGED_USER));
    }
  }

  Path resolve(String name) {
    return root.resolve(name);
  }

  /** Runs one of PostgreSQL's programs on the folder {@code data}. */
  void run(String program, String... arguments) throws IOException {
    var words = new ArrayList<>(launcher);
    words.addAll(List.of(binaries.resolve(program).toString(), "-D", resolve("data").toString()));
    words.addAll(List.of(arguments));
    Command.run(root, words);
  }

  /** Stops the server, if it runs, and deletes everything. */
  void delete() throws IOException {
    janitor.await();
  }
}
