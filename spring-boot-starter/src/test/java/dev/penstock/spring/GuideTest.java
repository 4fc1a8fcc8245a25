package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds docs/spring.md to what the starter does. */
@Timeout(120)
class GuideTest {
  /** The jars that the starter brings to a project that has no other dependency. */
  private static final Pattern REQUIRED =
      Pattern.compile(
          ".*/(spring-boot-starter/target/classes|driver/(core|adba)/target/[^/]+|com/ongres/.+"
              + "|(penstock-(driver|adba)|spring-(boot|boot-autoconfigure|core|context|beans|aop"
              + "|expression)|commons-logging|jspecify|micrometer-(commons|observation))-\\d[^/]*)");

  @Test
  void theExampleRunsWithOnlyTheStarterAndOneProperty(@TempDir Path folder) throws Exception {
    String code = matches("(?s)```java\\R(.*?)```", guide()).get(0);
    Path source = Files.writeString(folder.resolve("Shop.java"), code);
    Files.writeString(folder.resolve("application.properties"), "penstock.url=" + SERVER.url());
    StringBuilder classPath = new StringBuilder(folder.toString());
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (REQUIRED.matcher(entry.replace('\\', '/')).matches()) {
        classPath.append(File.pathSeparator).append(entry);
      }
    }

    String[] options = {"-cp", classPath.toString(), "-d", folder.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options)).isZero();
    Path output = folder.resolve("output");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process shop =
        new ProcessBuilder(
                java, "-XX:TieredStopAtLevel=1", "-cp", classPath.toString(), "shop.Shop")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = shop.waitFor();
      assertThat(status).as(Files.readString(output)).isZero();
    } finally {
      shop.destroyForcibly();
    }
    assertThat(Files.readAllLines(output)).containsSequence(matches("// prints (.*)", code));
  }

  @Test
  void theTableOfPropertiesIsTheMetadata() throws IOException {
    Path metadata = Path.of("target/classes/META-INF/spring-configuration-metadata.json");
    JsonNode properties = new JsonMapper().readTree(metadata).get("properties");
    assertThat(matches("(?m)^(\\| `(?:penstock|management)\\..*)", guide()))
        .containsExactlyInAnyOrderElementsOf(properties.valueStream().map(GuideTest::row).toList());
  }

  private static String row(JsonNode property) {
    return "| `%s%s` | %s| %s |"
        .formatted(
            property.get("name").asString(),
            property.get("type").asString().startsWith("java.util.Map") ? ".*" : "",
            property.has("defaultValue")
                ? "`" + property.get("defaultValue").asString() + "` "
                : "",
            property.get("description").asString());
  }

  private static String guide() throws IOException {
    return Files.readString(Path.of("../docs/spring.md"));
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
