package dev.penstock.contract;

import dev.penstock.testkit.Jvm;
import java.util.ArrayList;
import java.util.List;

/** Runs a test program in a JVM of its own. */
public final class ChildJvm {
  private ChildJvm() {}

  /**
   * Asserts that the program succeeds in so small a heap, and returns the lines that it printed.
   */
  public static List<String> runIn64Megabytes(Class<?> main, String... arguments) {
    var words = new ArrayList<>(List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"));
    // These programs run long enough to gain from the optimizing compiler, most of all with TLS.
    words.add("-XX:TieredStopAtLevel=4");
    words.addAll(List.of("-cp", Jvm.classPath(), main.getName()));
    words.addAll(List.of(arguments));
    return Jvm.run(words);
  }
}
