package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.Problem;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** A query's right answer: the server's own COPY of it, which no client's printing has touched. */
final class Expected {
  private final @Nullable Path printed;
  private long rows;
  private long lineBytes;
  private long valueBytes;

  /** Keeps the rows themselves only if there is a file for them. */
  Expected(Connection connection, String select, @Nullable Path file)
      throws IOException, SQLException {
    printed = file;
    CopyOut copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("copy (" + select + ") to stdout");
    try (OutputStream out =
        file == null
            ? OutputStream.nullOutputStream()
            : new BufferedOutputStream(Files.newOutputStream(file))) {
      for (byte[] line; (line = copy.readFromCopy()) != null; ) {
        rows++;
        lineBytes += line.length;
        valueBytes += valueBytes(line);
        out.write(line);
      }
    }
  }

  /** A client counts what its driver hands it: whole lines from COPY, and values otherwise. */
  void verifyCounts(long foundRows, long foundBytes, boolean copied) throws Problem {
    long bytes = copied ? lineBytes : valueBytes;
    if (foundRows != rows || foundBytes != bytes) {
      throw Problem.wrong(
          "%s rows of %s bytes instead of %s of %s".formatted(foundRows, foundBytes, rows, bytes));
    }
  }

  void verifyPrinted(Path found) throws IOException, Problem {
    long at = Files.mismatch(found, Objects.requireNonNull(printed));
    if (at >= 0) {
      throw Problem.wrong("the printed rows differ from the server's COPY at byte " + at);
    }
  }

  private static int valueBytes(byte[] line) {
    int bytes = 0;
    for (int at = 0; at < line.length; at++) {
      if (line[at] == '\\') {
        bytes += line[++at] == 'N' ? 0 : 1;
      } else if (line[at] != '\t' && line[at] != '\n') {
        bytes++;
      }
    }
    return bytes;
  }
}
