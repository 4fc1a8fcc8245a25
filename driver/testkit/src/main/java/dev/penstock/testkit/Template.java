package dev.penstock.testkit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The data folder that each server of this JVM starts as a copy of, since initdb takes seconds. */
final class Template {
  static final String USER = "penstock";
  static final String PASSWORD = UUID.randomUUID().toString();

  private static @Nullable Path data;

  private Template() {}

  static synchronized Path data() throws IOException {
    if (data == null) {
      var folder = new ServerFolder();
      folder.dropPrivileges();
      folder.run(
          "initdb",
          "--no-sync",
          "--encoding=UTF8",
          "--locale=C",
          "--auth=scram-sha-256",
          "--username=" + USER,
          "--pwfile=" + ServerFolder.writePrivately(folder.resolve("password"), PASSWORD));
      data = folder.resolve("data");
    }
    return data;
  }
}
