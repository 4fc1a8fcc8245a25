package dev.penstock.loadtest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** JMeter as a user installs it: its own jars in its own folders, and none of this project's. */
record InstalledJMeter(Path home) {
  static InstalledJMeter in(Path home) throws IOException {
    Path bin = home.resolve("bin");
    Files.createDirectories(home.resolve("lib/ext"));
    Files.createDirectories(home.resolve("lib/junit"));
    Path settings = Path.of("target/jmeter-home/bin");
    try (Stream<Path> files = Files.walk(settings)) {
      for (Path file : files.toList()) {
        Files.copy(file, bin.resolve(settings.relativize(file)));
      }
    }
    for (String entry : Files.readString(Path.of("target/classpath.txt")).split(":")) {
      String name = Path.of(entry).getFileName().toString();
      if (name.matches("ApacheJMeter-.*")) {
        Files.copy(Path.of(entry), bin.resolve("ApacheJMeter.jar"));
      } else if (!name.matches("(penstock|postgresql|HikariCP|commons-csv|scram|embedded).*")) {
        String folder = name.startsWith("ApacheJMeter_") ? "lib/ext" : "lib";
        Files.copy(Path.of(entry), home.resolve(folder).resolve(name));
      }
    }
    return new InstalledJMeter(home);
  }

  void run(String... arguments) throws IOException, InterruptedException {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-Djava.awt.headless=true"));
    command.addAll(List.of("-cp", "bin/ApacheJMeter.jar", "org.apache.jmeter.NewDriver"));
    command.addAll(List.of(arguments));
    succeed(home, command);
  }

  static void succeed(Path folder, List<String> command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes());
    assertThat(process.waitFor()).as(output).isZero();
  }
}
