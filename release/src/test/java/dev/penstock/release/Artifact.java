package dev.penstock.release;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A module that users get, as this build has left it. */
enum Artifact {
  ADBA("driver/adba", "penstock-adba"),
  CHANGES("driver/changes", "penstock-changes"),
  DRIVER("driver/core", "penstock-driver"),
  PGADBA("driver/pgadba", "penstock-pgadba"),
  R2DBC("driver/r2dbc", "penstock-r2dbc"),
  STARTER("spring-boot-starter", "penstock-spring-boot-starter");

  static final String VERSION = System.getProperty("penstock.version");

  final String id;
  private final Path folder;

  Artifact(String folder, String id) {
    this.folder = Path.of("..", folder);
    this.id = id;
  }

  Path apiFile() {
    return folder.resolve("api.txt");
  }

  Path jar() {
    return jar("");
  }

  Path jar(String suffix) {
    return folder.resolve("target/%s-%s%s.jar".formatted(id, VERSION, suffix));
  }

  /** Its own jar and those that it needs at run time, optional ones included. */
  List<Path> runtimeJars() throws IOException {
    String listed = Files.readString(folder.resolve("target/runtime-jars.txt"));
    Stream<Path> needed =
        Stream.of(listed.split(File.pathSeparator)).filter(name -> !name.isEmpty()).map(Path::of);
    return Stream.concat(Stream.of(jar()), needed).toList();
  }
}
