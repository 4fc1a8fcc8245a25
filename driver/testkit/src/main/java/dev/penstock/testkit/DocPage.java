package dev.penstock.testkit;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A page of the manual. Its Java examples, in order, are one program, which runs on the test's
 * class path and must print what its {@code // prints} comments say.
 *
 * <p>An example is statements of {@code example.Example.main}, in which {@code url} names an empty
 * database. One that begins with an annotation declares a type beside that class instead.
 */
public final class DocPage {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final Pattern PRINTS = Pattern.compile("// prints (.*)");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import (.*);\\R+");
  private static final Predicate<String> DECLARES_TYPE = example -> example.startsWith("@");
  private static final String PROGRAM =
      """
      package example;

      import java.io.*;
      import java.math.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.stream.*;
      %s

      class Example {
        public static void main(String[] args) throws Exception {
          String url = args[0];
          %s
        }
      }

      %s
      """;

  private final List<String> imports = new ArrayList<>();
  private final List<String> examples = new ArrayList<>();
  private final List<String> jvmOptions = new ArrayList<>();

  /** Reads a Markdown file. */
  public DocPage(Path file) throws IOException {
    for (String example : matches(EXAMPLE, Files.readString(file))) {
      imports.addAll(matches(IMPORT, example));
      examples.add(IMPORT.matcher(example).replaceAll(""));
    }
  }

  public boolean hasExamples() {
    return !examples.isEmpty();
  }

  /** Adds imports that the page leaves out, such as {@code dev.penstock.api.*}. */
  public DocPage imports(String... names) {
    imports.addAll(List.of(names));
    return this;
  }

  /** Puts code that the page leaves out before its examples. */
  public DocPage before(String code) {
    examples.add(0, code);
    return this;
  }

  /** Puts code that the page leaves out after its examples. */
  public DocPage after(String code) {
    examples.add(code);
    return this;
  }

  /** Adds options of the program's JVM, such as {@code -Dname=value}. */
  public DocPage jvmOptions(String... options) {
    jvmOptions.addAll(List.of(options));
    return this;
  }

  /** Compiles and runs the program, and fails unless its standard output is as promised. */
  public void verify() throws IOException {
    List<String> promised = matches(PRINTS, String.join("\n", examples));
    if (promised.isEmpty()) {
      throw new AssertionError("No example has a \"// prints\" comment, so nothing is checked.");
    }
    var arguments = new ArrayList<>(jvmOptions);
    String classPath = compile() + File.pathSeparator + Jvm.classPath();
    arguments.addAll(List.of("-cp", classPath, "example.Example", emptyDatabase()));
    List<String> printed = Jvm.run(arguments);
    if (!printed.equals(promised)) {
      throw new AssertionError(
          "The page promises:%n%s%n%nbut its examples print:%n%s"
              .formatted(String.join("\n", promised), String.join("\n", printed)));
    }
  }

  private String compile() throws IOException {
    String program =
        PROGRAM.formatted(
            imports.stream().map("import %s;"::formatted).collect(joining("\n")),
            examples.stream().filter(DECLARES_TYPE.negate()).collect(joining("\n")),
            examples.stream().filter(DECLARES_TYPE).collect(joining("\n")));
    Path folder = ServerFolder.scratch("page");
    String source = Files.writeString(folder.resolve("Example.java"), program).toString();
    Jvm.compile(
        "-proc:none",
        "-parameters",
        "-encoding",
        "UTF-8",
        "-cp",
        Jvm.classPath(),
        source,
        "-d",
        folder.toString());
    return folder.toString();
  }

  private static String emptyDatabase() {
    PostgresServer server = PostgresServer.shared();
    String name = "page_" + UUID.randomUUID().toString().replace("-", "");
    Psql creation =
        Psql.run(server.url(), Map.of(), "create database " + name + " template template0");
    if (!creation.succeeded()) {
      throw new AssertionError(creation.errors());
    }
    return server.url().replaceFirst("[^/]+$", name);
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }
}
