package dev.penstock.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds a program through the project's {@code scripts/with-tools}, which installs it if need be.
 */
final class Tools {
  private static final String HELPER = "scripts/with-tools";
  private static final Map<String, String> located = new HashMap<>();

  private Tools() {}

  static String locate(String program) throws IOException {
    return ask(program, "command -v " + program);
  }

  /** The folder that holds the extension's {@code lib} and {@code share}. */
  static Path pgvector() throws IOException {
    return Path.of(ask("pgvector", "echo \"$PGVECTOR\""));
  }

  /** Runs the C compiler, which comes with the tool libpq. */
  static void compile(String... arguments) throws IOException {
    var words = new ArrayList<>(List.of("./" + HELPER, "libpq", "--", "cc"));
    words.addAll(List.of(arguments));
    Command.run(project(), words);
  }

  private static synchronized String ask(String tool, String question) throws IOException {
    String path = located.get(tool);
    if (path == null) {
      String output =
          Command.run(project(), List.of("./" + HELPER, tool, "--", "sh", "-c", question));
      // An installer's words come first.
      path = output.substring(output.lastIndexOf('\n') + 1);
      located.put(tool, path);
    }
    return path;
  }

  private static Path project() throws IOException {
    Path start = Path.of("").toAbsolutePath();
    for (Path folder = start; folder != null; folder = folder.getParent()) {
      if (Files.exists(folder.resolve(HELPER))) {
        return folder;
      }
    }
    throw new IOException("No %s in or above %s. Run inside the project.".formatted(HELPER, start));
  }
}
