package dev.penstock.benchmarks.vectors;

import com.pgvector.PGvector;
import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import dev.penstock.benchmarks.client.Contenders;
import dev.penstock.testkit.ServerOptions;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Binary COPY of embeddings, against pgjdbc with pgvector-java. */
public final class VectorsSuite implements Suite {
  private @Nullable Server server;

  @Override
  public String name() {
    return "vectors";
  }

  @Override
  public List<Case> cases(Size size) {
    int rows = size.pick(20, 2000, 5000, 20_000);
    return List.of(
        new Case(
                "copy-in-vectors",
                "rows",
                List.of(
                    Contenders.PENSTOCK.inJvm(
                        (address, setting) -> VectorCopier.penstock(address, rows)),
                    Contenders.PGJDBC.inJvm(
                        (address, setting) -> VectorCopier.pgjdbc(address, rows))))
            .checkedBy(turn -> verify(rows, turn.units()))
            .resetBy(() -> server().execute("truncate embeddings")));
  }

  @Override
  public void setUp(Stage stage) throws SQLException {
    server = stage.server(new ServerOptions().pgvector());
    // Without a log or TOAST the server does least, so that the drivers' share shows.
    server.execute(
        """
    create extension vector;
    create unlogged table embeddings (id int, elements vector(%d) storage plain)"""
            .formatted(Embedding.DIMENSIONS));
  }

  /** Counts the rows, and compares the last one of each COPY with its text. */
  private void verify(int rows, long stored) throws SQLException, Problem {
    String last =
        "select count(*) from embeddings where id = %d and elements = '%s'"
            .formatted(rows - 1, new PGvector(Embedding.numbered(rows - 1).elements()).getValue());
    if (server().number("select count(*) from embeddings") != stored
        || server().number(last) != stored / rows) {
      throw Problem.wrong("the table does not hold the embeddings that were sent");
    }
  }

  private Server server() {
    return Objects.requireNonNull(server, "The suite has not been set up");
  }
}
