package dev.penstock.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.Jvm;
import dev.penstock.testkit.PostgresServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compiles and runs a program with nothing but the built jars. */
class LaunchIT {
  private static final String MODULE_INFO = "src/test/resources/app/module-info.java";
  private static final String MAIN = "src/test/resources/app/app/Main.java";
  private static final String FRUIT = "Fruit[id=1, colours=[green]]";

  @TempDir Path classes;

  @Test
  void onTheClassPath() throws IOException {
    String path = path(Artifact.DRIVER);
    Jvm.compile("-cp", path, "-d", classes.toString(), MAIN);

    assertThat(run("-cp", path, "app.Main")).containsExactly("class path", FRUIT, "2");
  }

  /** The other fronts must resolve beside the driver: no split package, no missing module. */
  @ParameterizedTest
  @EnumSource(names = {"CHANGES", "DRIVER", "PGADBA", "R2DBC"})
  void onTheModulePath(Artifact artifact) throws IOException {
    Jvm.compile("-p", jars(artifact), "-d", classes.toString(), MODULE_INFO, MAIN);

    assertThat(run("-p", path(artifact), "--add-modules", "ALL-MODULE-PATH", "-m", "app/app.Main"))
        .containsExactly("module path", FRUIT, "2");
  }

  private static String jars(Artifact artifact) throws IOException {
    return artifact.runtimeJars().stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  private String path(Artifact artifact) throws IOException {
    return classes + File.pathSeparator + jars(artifact);
  }

  private static List<String> run(String... arguments) {
    return Jvm.run(
        Stream.concat(Stream.of(arguments), Stream.of(PostgresServer.shared().url())).toList());
  }
}
