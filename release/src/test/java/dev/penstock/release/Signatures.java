package dev.penstock.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Requires;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

/** Lists what a jar exports, in lines that each stand alone, so that two lists can be compared. */
final class Signatures {
  private static final Pattern PUBLIC_TYPE =
      Pattern.compile("(?ms)^(public [^\\n]*?(?:class|interface) ([\\w.$]+)[^\\n]*) \\{$(.*?)^}");

  /** What every line would repeat, and what a caller cannot tell. */
  private static final Pattern NOISE =
      Pattern.compile("\\b(public|synchronized|volatile|transient) |\\bjava\\.lang\\.(?=[A-Z])|;$");

  private Signatures() {}

  static SortedSet<String> of(Path jar) throws IOException {
    ModuleDescriptor module = ModuleFinder.of(jar).findAll().iterator().next().descriptor();
    SortedSet<String> lines = new TreeSet<>(ofModule(module));
    for (Matcher type = PUBLIC_TYPE.matcher(javap(jar, module)); type.find(); ) {
      String name = type.group(2);
      lines.add(name + " is " + tidy(type.group(1)).replaceFirst(Pattern.quote(" " + name), ""));
      type.group(3)
          .lines()
          .filter(member -> !member.isBlank())
          .forEach(member -> lines.add(name + ": " + tidy(member)));
    }
    return lines;
  }

  private static List<String> ofModule(ModuleDescriptor module) {
    var lines = new ArrayList<>(List.of("module " + module.name()));
    for (Requires required : module.requires()) {
      if (required.modifiers().contains(Requires.Modifier.TRANSITIVE)) {
        lines.add("requires transitive " + required.name());
      }
    }
    module.provides().forEach(provided -> lines.add("provides " + provided.service()));
    return lines;
  }

  private static String javap(Path jar, ModuleDescriptor module) throws IOException {
    List<String> classes = exportedClasses(jar, module);
    if (classes.isEmpty()) {
      return "";
    }
    var arguments = new ArrayList<>(List.of("-protected", "-constants", "-cp", jar.toString()));
    arguments.addAll(classes);
    var listing = new StringWriter();
    var out = new PrintWriter(listing, true);
    int status =
        ToolProvider.findFirst("javap")
            .orElseThrow()
            .run(out, out, arguments.toArray(String[]::new));
    assertThat(status).as(listing::toString).isZero();
    return listing.toString();
  }

  private static List<String> exportedClasses(Path jar, ModuleDescriptor module)
      throws IOException {
    try (var file = new JarFile(jar.toFile())) {
      return file.stream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith(".class") && name.contains("/"))
          .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
          .filter(name -> exports(module, name.substring(0, name.lastIndexOf('.'))))
          .toList();
    }
  }

  private static boolean exports(ModuleDescriptor module, String packageName) {
    if (module.isAutomatic()) {
      return !List.of(packageName.split("\\.")).contains("internal");
    }
    return module.exports().stream()
        .anyMatch(export -> !export.isQualified() && export.source().equals(packageName));
  }

  /** JDKs differ in whether javap puts a space after a comma. */
  private static String tidy(String declaration) {
    return NOISE.matcher(declaration.strip()).replaceAll("").replaceAll(",\\s*", ", ");
  }
}
