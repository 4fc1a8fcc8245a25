package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.type.Geometry;
import dev.penstock.type.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the jars' metadata for GraalVM to the code. */
class ReachabilityTest {
  private static final String FILES =
      "classpath*:META-INF/native-image/dev.penstock/*/reachability-metadata.json";

  private static Set<Class<?>> registered() throws IOException, ClassNotFoundException {
    Set<Class<?>> types = new HashSet<>();
    for (var file : new PathMatchingResourcePatternResolver().getResources(FILES)) {
      for (JsonNode entry :
          new JsonMapper().readTree(file.getContentAsByteArray()).get("reflection")) {
        types.add(ClassUtils.forName(entry.get("type").asString(), null));
      }
    }
    return types;
  }

  @Test
  void eachNameIsAClassAndEachValueClassIsNamed() throws Exception {
    List<Class<?>> needed = new ArrayList<>(List.of(Geometry.class.getPermittedSubclasses()));
    Collections.addAll(
        needed, Geometry.class, Json.class, JsonMapper.class, PenstockProperties.class);
    try (Database db = Penstock.connect(SERVER.url())) {
      for (long oid :
          db.sql("select oid from pg_type where typcategory = 'A'").list(Long.class).join()) {
        needed.add(TypeSettings.DEFAULT.builtIn.get((int) oid).getJavaType());
      }
    }

    assertThat(registered())
        .containsAll(needed.stream().filter(type -> type != String.class).toList());
  }
}
