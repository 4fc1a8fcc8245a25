package dev.penstock.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Builds the module that checks bearer tokens, of which PostgreSQL ships none. */
final class OAuthValidator {
  /** The embedded server comes without headers, so this declares what version 18 expects. */
  private static final String SOURCE =
      """
      #include <stdbool.h>
      #include <string.h>

      struct magic {
        int length, version, most_arguments, most_keys, name_length, float8_by_value;
        char abi[32];
        const char *name, *module_version;
      };

      struct verdict { bool authorized; char *identity; };

      struct callbacks {
        unsigned magic;
        void *startup, *shutdown;
        bool (*validate)(const void *, const char *, const char *, struct verdict *);
      };

      const struct magic *Pg_magic_func(void) {
        static const struct magic magic = {sizeof magic, 1800, 100, 32, 64, 1, "PostgreSQL"};
        return &magic;
      }

      static bool validate(const void *state, const char *token, const char *role, struct verdict *out) {
        out->authorized = strncmp(token, "valid.", 6) == 0 && strcmp(token + 6, role) == 0;
        return true;
      }

      const struct callbacks *_PG_oauth_validator_module_init(void) {
        static const struct callbacks callbacks = {0x20250220, 0, 0, validate};
        return &callbacks;
      }
      """;

  private OAuthValidator() {}

  /** Returns the library, which any user may read. */
  static Path build() throws IOException {
    Path folder = ServerFolder.scratch("validator");
    Path source = Files.writeString(folder.resolve("validator.c"), SOURCE);
    Path library = folder.resolve("validator.so");
    Tools.compile("-shared", "-fPIC", "-o", library.toString(), source.toString());
    Command.run(folder, List.of("chmod", "-R", "a+rX", "."));
    return library;
  }
}
