package dev.penstock.internal.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a service's options in libpq's connection service files. */
final class ServiceFile {
  private ServiceFile() {}

  static List<Given> find(Given service, Environment environment) {
    List<Path> files = new ArrayList<>();
    String named = environment.get("PGSERVICEFILE");
    Path personal = named == null ? environment.serviceFile() : Path.of(named);
    if (personal != null) {
      files.add(personal);
    }
    String shared = environment.get("PGSYSCONFDIR");
    if (shared != null) {
      files.add(Path.of(shared, "pg_service.conf"));
    }
    for (Path file : files) {
      if (Files.exists(file) || (named != null && file.equals(personal))) {
        List<Given> options = section(read(file), service.text(), "the service file " + file);
        if (options != null) {
          return options;
        }
      }
    }
    throw service.bad(
        "names no section of the service files %s. Set PGSERVICEFILE or PGSYSCONFDIR to look elsewhere"
            .formatted(files));
  }

  private static String read(Path file) {
    try {
      return TextFiles.read(file);
    } catch (IOException e) {
      throw new IllegalArgumentException("The service file " + file + " cannot be read.", e);
    }
  }

  /** Null if there is no such section. */
  private static @Nullable List<Given> section(String text, String name, String origin) {
    List<Given> options = null;
    int number = 0;
    for (String line : text.lines().map(String::strip).toList()) {
      number++;
      if (line.startsWith("[")) {
        if (options != null) {
          break;
        }
        options = line.startsWith("[" + name + "]") ? new ArrayList<>() : null;
      } else if (options != null && !line.isEmpty() && !line.startsWith("#")) {
        String[] halves = line.split("=", 2);
        Given option = new Given(halves[0], halves[halves.length - 1], origin);
        if (halves.length < 2 || !option.key().matches("\\w+") || option.is("service")) {
          throw new IllegalArgumentException(
              "Line %d of %s must be key=value, without spaces. LDAP and nested services are not supported."
                  .formatted(number, origin));
        }
        options.add(0, option); // in this file the first of two values wins
      }
    }
    return options;
  }
}
