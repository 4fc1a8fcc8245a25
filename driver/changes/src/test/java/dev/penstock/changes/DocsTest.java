package dev.penstock.changes;

import dev.penstock.testkit.DocPage;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DocsTest extends Fixture {
  @Test
  void theExamplesPrintWhatTheySay() throws IOException {
    new DocPage(Path.of("../../docs/changes.md"))
        .imports("dev.penstock.*", "dev.penstock.api.*")
        .before("url = \"%s\";".formatted(server.url()))
        .verify();

    ChangeFeed.of(db, "fruit_feed").dropPublication().join();
  }
}
