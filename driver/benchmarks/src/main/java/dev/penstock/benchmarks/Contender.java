package dev.penstock.benchmarks;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Who takes part. All entries of one name share one JVM. */
public final class Contender {
  final Role role;
  final List<String> jvmOptions;

  private final String name;
  private final String artifact;
  private final String ownJars;

  private Contender(
      String name, Role role, String artifact, List<String> jvmOptions, String ownJars) {
    this.name = name;
    this.role = role;
    this.artifact = artifact;
    this.jvmOptions = jvmOptions;
    this.ownJars = ownJars;
  }

  public static Contender penstock(String name) {
    return new Contender(name, Role.PENSTOCK, "penstock-driver", List.of(), "");
  }

  /** Another Java driver, whose version is that of this artifact's jar. */
  public static Contender peer(String name, String artifactId) {
    return new Contender(name, Role.PEER, artifactId, List.of(), "");
  }

  /** A client that is not Java. Its suite tells {@link Stage#version} the version. */
  public static Contender reference(String name) {
    return new Contender(name, Role.REFERENCE, "", List.of(), "");
  }

  /** A bare socket, which shows what the server allows. */
  public static Contender limit() {
    return new Contender("limit", Role.LIMIT, "", List.of(), "");
  }

  /** Returns a copy whose JVM gets these options after the harness's own. */
  public Contender jvmOptions(String... options) {
    return new Contender(name, role, artifact, List.of(options), ownJars);
  }

  /** Returns a copy whose JVM alone sees the jars in this folder of {@code target}, and first. */
  public Contender ownJars(String folder) {
    return new Contender(name, role, artifact, jvmOptions, folder);
  }

  /** Returns a copy under another name, and so with another JVM. */
  public Contender named(String other) {
    return new Contender(other, role, artifact, jvmOptions, ownJars);
  }

  /** Enters a case from a long-lived JVM, which is warmed up first. */
  public Entry inJvm(Opener opener, String... settings) {
    return new Entry(this, true, opener, List.of(settings));
  }

  /** Enters a case with a runner that lives in the harness, and starts a process for each turn. */
  public Entry asProcess(Opener opener, String... settings) {
    return new Entry(this, false, opener, List.of(settings));
  }

  public String name() {
    return name;
  }

  List<String> classPath() throws IOException {
    var entries = new ArrayList<String>();
    Path folder = Programs.target().resolve(ownJars);
    if (!ownJars.isEmpty() && Files.isDirectory(folder)) {
      try (Stream<Path> jars = Files.list(folder)) {
        jars.sorted().forEach(jar -> entries.add(jar.toString()));
      }
    }
    entries.addAll(List.of(Programs.CLASS_PATH.split(File.pathSeparator, -1)));
    return entries;
  }

  Optional<String> jarVersion() throws IOException {
    Pattern jar = Pattern.compile(Pattern.quote(artifact) + "-(\\d.*)\\.jar");
    return classPath().stream()
        .map(entry -> jar.matcher(new File(entry).getName()))
        .filter(Matcher::matches)
        .map(match -> match.group(1))
        .findFirst();
  }

  @Override
  public String toString() {
    return name;
  }

  enum Role {
    PENSTOCK,
    PEER,
    REFERENCE,
    LIMIT;

    /** Whether a problem is this project's fault. */
    boolean isOurs() {
      return this == PENSTOCK || this == LIMIT;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
