package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Programs;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.interfaces.Method.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Builds the C clients when they are first needed, and knows how each client is started. */
final class Clients {
  /** Long enough to install a compiler. */
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** With one busy thread, the simplest collector is the fastest. */
  private static final String COLLECTOR = "-XX:+UseSerialGC";

  private static final String PGJDBC_JARS = "postgresql-.*";
  private static final String PENSTOCK_JARS =
      "(penstock-driver|penstock-adba|scram|saslprep|stringprep)-.*";

  private final Path project;
  private final Path folder;
  private final Map<Program, String> built = new EnumMap<>(Program.class);
  private final Map<Program, Problem> absent = new EnumMap<>(Program.class);
  private String odbcDriver = "";

  Clients(Path project, Path folder) {
    this.project = project;
    this.folder = folder;
  }

  /**
   * A client with its {@code -c}, in a list that takes further arguments.
   *
   * @param address its host may be the folder of a Unix socket
   */
  List<String> command(Program program, Address address, boolean tls, boolean smallHeap)
      throws IOException, InterruptedException, Problem {
    String heap = smallHeap ? "64m" : "512m";
    String[] jvm = {COLLECTOR, "-Xms" + heap, "-Xmx" + heap};
    List<String> command =
        switch (program) {
          case LIBPQ -> new ArrayList<>(List.of(build(program, "-lpq")));
          case ODBC -> new ArrayList<>(List.of(build(program, "-lodbc")));
          case PGJDBC -> Programs.java(PgjdbcMain.class, PGJDBC_JARS, jvm);
          case PENSTOCK -> Programs.java(PenstockMain.class, PENSTOCK_JARS, jvm);
        };
    command.addAll(List.of("-c", connectionString(program, address, tls)));
    return command;
  }

  /** A process that no PG variable steers, since not every client would obey it. */
  static ProcessBuilder process(List<String> command) {
    var process = new ProcessBuilder(command);
    process.environment().keySet().removeIf(key -> key.matches("PG(?!PASSFILE$).*"));
    return process;
  }

  private String connectionString(Program program, Address address, boolean tls) {
    String sslmode = tls ? "require" : "disable";
    return switch (program) {
      case LIBPQ, PENSTOCK ->
          "host='%s' port=%s dbname=%s user=%s sslmode=%s"
              .formatted(
                  address.host(), address.port(), address.database(), address.user(), sslmode);
      case ODBC ->
          "Driver=%s;Servername=%s;Port=%s;Database=%s;Username=%s;SSLmode=%s"
              .formatted(
                  odbcDriver,
                  address.host(),
                  address.port(),
                  address.database(),
                  address.user(),
                  sslmode);
      case PGJDBC -> "%s?user=%s&sslmode=%s".formatted(address.jdbcUrl(), address.user(), sslmode);
    };
  }

  private String build(Program program, String library)
      throws IOException, InterruptedException, Problem {
    if (!built.containsKey(program)) {
      provideTools(program);
      Path sources = project.resolve("driver/benchmarks/src/main/c");
      String name = Trial.word(program);
      String binary = folder.resolve(name).toString();
      var cc = new ArrayList<>(List.of("cc -std=c11 -O2 -flto -Wall -Wextra -Werror".split(" ")));
      cc.addAll(List.of("-o", binary, sources + "/client.c", sources + "/" + name + ".c", library));
      withTools(program, cc);
      if (program == Program.ODBC) {
        odbcDriver = withTools(program, List.of("printenv", "PSQLODBC"));
      }
      built.put(program, binary);
    }
    return built.get(program);
  }

  /** Tools that cannot be had are not a failure, and are not sought again. */
  private void provideTools(Program program) throws IOException, InterruptedException, Problem {
    if (absent.containsKey(program)) {
      throw absent.get(program);
    }
    try {
      withTools(program, List.of("true"));
    } catch (Problem refused) {
      Problem absence = Problem.unavailable("run scripts/with-tools " + Trial.word(program));
      absent.put(program, absence);
      throw absence;
    }
  }

  private String withTools(Program program, List<String> command)
      throws IOException, InterruptedException, Problem {
    var words =
        new ArrayList<>(List.of(project + "/scripts/with-tools", Trial.word(program), "--"));
    words.addAll(command);
    return Programs.run(new ProcessBuilder(words), PATIENCE).output().strip();
  }
}
