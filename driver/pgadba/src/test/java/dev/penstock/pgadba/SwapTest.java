package dev.penstock.pgadba;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.DocPage;
import dev.penstock.testkit.Jvm;
import dev.penstock.testkit.PostgresServer;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.adba.PgDataSourceFactory;
import org.postgresql.adba.PgDataSourceProperty;
import org.postgresql.adba.PgSessionDbProperty;
import org.postgresql.adba.PgSessionProperty;
import org.postgresql.adba.communication.packets.parts.PgAdbaType;
import org.postgresql.adba.util.PgCount;

/** What was compiled against pgAdba's own jar must link and run here. */
class SwapTest {
  private static final Path RESOURCES = Path.of("target/test-classes");
  private static final Path PGADBA = RESOURCES.resolve("pgadba.jar");
  private static final String DRIVER =
      Stream.of(Jvm.classPath().split(File.pathSeparator))
          .filter(
              entry ->
                  entry.matches(
                      ".*(ongres.*|penstock-(adba|driver)-.*|(pgadba|adba|core).target.classes)"))
          .collect(joining(File.pathSeparator));

  @Test
  void aCompiledProgramRunsOnTheClassPathAndOnTheModulePath(@TempDir Path classes) {
    String program = RESOURCES.resolve("Program.java").toString();
    Jvm.compile("-proc:none", "-cp", PGADBA.toString(), "-d", classes.toString(), program);
    assertRuns("-cp", classes + File.pathSeparator + DRIVER);
    assertRuns("-p", DRIVER, "--add-modules", "org.postgresql.adba", "-cp", classes.toString());
  }

  @Test
  void aCompiledModuleThatRequiresPgAdbaRuns(@TempDir Path folder) throws IOException {
    String module = "module shop { requires org.postgresql.adba; }";
    String main =
        """
        package shop;

        public class Main {
          public static void main(String[] args) {
            String name = "org.postgresql.adba.PgDataSourceFactory";
            System.out.println(jdk.incubator.sql2.DataSourceFactory.newFactory(name) != null);
          }
        }
        """;
    String classes = folder.resolve("classes").toString();
    Jvm.compile(
        "-proc:none",
        "-p",
        PGADBA.toString(),
        "-d",
        classes,
        Files.writeString(folder.resolve("module-info.java"), module).toString(),
        Files.writeString(folder.resolve("Main.java"), main).toString());
    assertThat(
            Jvm.run(List.of("-p", classes + File.pathSeparator + DRIVER, "-m", "shop/shop.Main")))
        .containsExactly("true");
  }

  private static void assertRuns(String... options) {
    PostgresServer server = PostgresServer.shared();
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(List.of("Program", Fixture.URL, server.user(), server.password()));
    assertThat(Jvm.run(arguments))
        .containsExactly("COMMIT", "true", "[1.5 2019-03-01 old program]", "[1, 2, 3]", "UTF-8");
  }

  @Test
  void everyPublicMemberOfTheListedClassesIsThere() throws Exception {
    List<Class<?>> listed =
        new ArrayList<>(
            List.of(
                PgDataSourceFactory.class,
                PgSessionProperty.class,
                PgSessionDbProperty.class,
                PgDataSourceProperty.class,
                PgCount.class));
    Values.CODECS.forEach(codec -> listed.add(codec.javaType()));
    assertThat(listed).hasSize(5 + 13);

    URL[] jar = {PGADBA.toUri().toURL()};
    try (var theirs = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
      for (Class<?> ours : listed) {
        assertThat(members(ours)).containsAll(members(theirs.loadClass(ours.getName())));
      }
      assertThat(theirs.loadClass(PgAdbaType.class.getName()).getEnumConstants())
          .extracting(Object::toString)
          .containsExactly(Stream.of(PgAdbaType.values()).map(Enum::name).toArray(String[]::new));
      for (Class<?> ours : List.of(PgSessionProperty.class, PgSessionDbProperty.class)) {
        assertThat(declarations(ours)).isEqualTo(declarations(theirs.loadClass(ours.getName())));
      }
    }
  }

  /** As the JVM links them: by name and erased types, wherever they are declared. */
  private static List<String> members(Class<?> type) {
    List<String> members = new ArrayList<>();
    Stream.of(type.getConstructors()).forEach(each -> members.add(each.toString()));
    Stream.of(type.getFields()).forEach(each -> members.add(each.toString()));
    Stream.of(type.getInterfaces()).forEach(each -> members.add(each.toString()));
    for (var method : type.getMethods()) {
      members.add(
          "%s %s %s%s"
              .formatted(
                  Modifier.isStatic(method.getModifiers()),
                  method.getReturnType(),
                  method.getName(),
                  List.of(method.getParameterTypes())));
    }
    return members;
  }

  private static List<Object> declarations(Class<?> properties) throws Exception {
    List<Object> all = new ArrayList<>();
    for (Object property : properties.getEnumConstants()) {
      for (String aspect : List.of("name", "range", "defaultValue", "isSensitive")) {
        all.add(properties.getMethod(aspect).invoke(property));
      }
    }
    return all;
  }

  @Test
  void theExamplesOfTheGuidePrintWhatTheySay() throws Exception {
    new DocPage(Path.of("../../docs/migrating.md"))
        .imports("dev.penstock.*", "dev.penstock.api.*", "jdk.incubator.sql2.*")
        .verify();
  }

  @Test
  void eachProxyIsRegisteredForNativeImages() throws IOException {
    String name = "/META-INF/native-image/dev.penstock/penstock-pgadba/reachability-metadata.json";
    try (InputStream file = Adapter.class.getResourceAsStream(name)) {
      String metadata = new String(file.readAllBytes(), StandardCharsets.UTF_8);

      assertThat(Adapter.ADAPTED)
          .allMatch(type -> metadata.contains("{\"proxy\": [\"" + type.getName() + "\"]}"));
    }
  }
}
