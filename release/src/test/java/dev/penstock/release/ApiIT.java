package dev.penstock.release;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Collection;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ApiIT {
  /** What {@code release/update-api} was told to record: "additions" or "breaks". */
  private static final String UPDATE = System.getProperty("penstock.updateApi", "");

  @ParameterizedTest
  @EnumSource
  void theExportedApiIsTheRecordedOne(Artifact artifact) throws IOException {
    Collection<String> recorded = Files.readAllLines(artifact.apiFile());
    Collection<String> exported = Signatures.of(artifact.jar());
    String lost = difference("- ", recorded, exported);
    String added = difference("+ ", exported, recorded);

    assertTrue(
        lost.isEmpty() || UPDATE.equals("breaks"),
        """
        %s breaks its API:
        %s%sRestore it, or record the break with: release/update-api --break
        """
            .formatted(artifact.id, lost, added));
    if (UPDATE.isEmpty()) {
      assertTrue(
          added.isEmpty(),
          """
          %s exports more than its api.txt:
          %sHide it, or promise it for good with: release/update-api
          """
              .formatted(artifact.id, added));
    } else {
      Files.writeString(artifact.apiFile(), String.join("\n", exported) + "\n");
    }
  }

  private static String difference(String mark, Collection<String> all, Collection<String> but) {
    return all.stream()
        .filter(line -> !but.contains(line))
        .map(line -> mark + line + "\n")
        .collect(joining());
  }
}
