package dev.penstock.benchmarks.vectors;

import com.pgvector.PGvector;
import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Stores the same embeddings in each turn, with one binary COPY. */
final class VectorCopier implements Runner {
  private static final byte[] SIGNATURE = {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n', 0};
  private static final int CHUNK = 64 << 10;

  private final Meter.Work copy;
  private final AutoCloseable connection;

  private VectorCopier(Meter.Work copy, AutoCloseable connection) {
    this.copy = copy;
    this.connection = connection;
  }

  static Runner penstock(Address address, int count) {
    List<Embedding> rows = first(count);
    Database database =
        Penstock.builder()
            .url(address.jdbcUrl() + "?user=" + address.user())
            .maxConnections(1)
            .build();
    return new VectorCopier(
        () -> database.copyIn("embeddings", Embedding.class, rows).join(), database);
  }

  static Runner pgjdbc(Address address, int count) throws SQLException {
    List<Embedding> rows = first(count);
    Connection connection = DriverManager.getConnection(address.jdbcUrl(), address.user(), "");
    return new VectorCopier(() -> copy(connection.unwrap(PGConnection.class), rows), connection);
  }

  private static List<Embedding> first(int count) {
    return IntStream.range(0, count).mapToObj(Embedding::numbered).toList();
  }

  /** pgjdbc leaves COPY's format to its caller. PGvector writes straight into one reused buffer. */
  private static long copy(PGConnection connection, List<Embedding> rows) throws SQLException {
    CopyIn copy = connection.getCopyAPI().copyIn("copy embeddings from stdin (format binary)");
    byte[] bytes = new byte[2 * CHUNK];
    ByteBuffer out = ByteBuffer.wrap(bytes).put(SIGNATURE).putLong(0);
    for (Embedding row : rows) {
      var vector = new PGvector(row.elements());
      out.putShort((short) 2).putInt(4).putInt(row.id()).putInt(vector.lengthInBytes());
      vector.toBytes(bytes, out.position());
      out.position(out.position() + vector.lengthInBytes());
      if (out.position() >= CHUNK) {
        copy.writeToCopy(bytes, 0, out.position());
        out.clear();
      }
    }
    copy.writeToCopy(bytes, 0, out.putShort((short) -1).position());
    return copy.endCopy();
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    return Meter.repeat(length, 1, () -> Meter.measure(copy));
  }

  @Override
  public void close() throws Exception {
    connection.close();
  }
}
