package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Programs compiled against pgAdba's copy of ADBA must link and compile against ours. */
class SignatureTest {
  private static final URL JAR = SignatureTest.class.getResource("/pgadba.jar");
  private static final URLClassLoader REFERENCE =
      new URLClassLoader(new URL[] {JAR}, ClassLoader.getPlatformClassLoader());

  @AfterAll
  static void closeJar() throws IOException {
    REFERENCE.close();
  }

  @Test
  void hasTheSamePublicTypes() throws Exception {
    Path classes =
        Path.of(Session.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(classes)) {
      Stream<String> names = files.map(file -> classes.relativize(file).toString());
      assertThat(publicTypes(names, Session.class.getClassLoader()))
          .contains(Session.class.getName())
          .isEqualTo(referenceTypes());
    }
  }

  @ParameterizedTest
  @MethodSource("referenceTypes")
  void hasTheSameSignatures(String name) throws Exception {
    Class<?> ours = Class.forName(name);
    Class<?> theirs = REFERENCE.loadClass(name);

    assertThat(ours).isNotSameAs(theirs);
    assertThat(signatures(ours)).containsExactlyInAnyOrderElementsOf(signatures(theirs));
  }

  @ParameterizedTest
  @CsvSource({
    "AdbaType, getJavaType",
    "AdbaType, getVendor",
    "AdbaSessionProperty, range",
    "AdbaSessionProperty, defaultValue",
    "AdbaSessionProperty, isSensitive",
    "AdbaDataSourceProperty, range",
    "AdbaDataSourceProperty, defaultValue",
    "AdbaDataSourceProperty, isSensitive"
  })
  void constantsGiveTheSameAnswers(String type, String method) throws Exception {
    String name = "jdk.incubator.sql2." + type;

    assertThat(answers(Class.forName(name), method))
        .isEqualTo(answers(REFERENCE.loadClass(name), method));
  }

  static Set<String> referenceTypes() throws Exception {
    try (var jar = new ZipFile(new File(JAR.toURI()))) {
      return publicTypes(
          jar.stream().map(ZipEntry::getName).filter(name -> !name.contains("Examples")),
          REFERENCE);
    }
  }

  private static Set<String> publicTypes(Stream<String> files, ClassLoader loader)
      throws ClassNotFoundException {
    var types = new TreeSet<String>();
    for (String file : files.filter(name -> name.matches("jdk.*\\.class")).toList()) {
      String name = file.replace(".class", "").replaceAll("[/\\\\]", ".");
      if (isApi(loader.loadClass(name).getModifiers())) {
        types.add(name);
      }
    }
    return types;
  }

  private static List<String> signatures(Class<?> type) {
    var lines = new ArrayList<String>();
    lines.add(type.toGenericString());
    lines.add("extends " + type.getGenericSuperclass());
    lines.add("implements " + Arrays.toString(type.getGenericInterfaces()));
    lines.add("constants " + Arrays.toString(type.getEnumConstants()));
    lines.add(
        "annotations " + type.getAnnotation(Retention.class) + type.getAnnotation(Target.class));
    api(type.getDeclaredFields()).forEach(field -> lines.add(field.toGenericString()));
    api(type.getDeclaredConstructors()).forEach(creator -> lines.add(creator.toGenericString()));
    api(type.getDeclaredMethods())
        .forEach(method -> lines.add(method.toGenericString() + " = " + method.getDefaultValue()));
    return lines;
  }

  private static <M extends Member> Stream<M> api(M[] members) {
    return Stream.of(members).filter(member -> isApi(member.getModifiers()));
  }

  private static boolean isApi(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  private static List<String> answers(Class<?> type, String method) throws Exception {
    var answers = new ArrayList<String>();
    for (Object constant : type.getEnumConstants()) {
      answers.add(constant + ": " + type.getMethod(method).invoke(constant));
    }
    return answers;
  }
}
