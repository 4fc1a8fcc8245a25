package dev.penstock.benchmarks.client;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The limit: no driver, only prepared bytes on a {@link BareSocket}. */
public final class LimitClient implements Client.Reading {
  private final Replay echo = new Replay("e", Sql.ECHO);
  private final Replay insert = new Replay("i", Sql.INSERT);
  private final Replay begin = new Replay("b", "begin");
  private final Replay commit = new Replay("c", "commit");
  private final List<Replay> transaction =
      IntStream.range(0, Sql.TRANSACTION.size())
          .mapToObj(i -> new Replay("t" + i, Sql.TRANSACTION.get(i)))
          .toList();
  private final Map<Table, Replay> selects = new EnumMap<>(Table.class);
  private final BareSocket socket;

  public LimitClient(Address address, Waiting waiting, boolean textRows) throws IOException {
    for (Table table : Table.values()) {
      selects.put(table, new Replay(table.name(), table.select, textRows));
    }
    socket = new BareSocket(address, waiting);
    await(out -> out.put(Replay.startup(address)));
    await(
        out -> {
          Stream.of(List.of(echo, insert, begin, commit), transaction, selects.values())
              .flatMap(Collection::stream)
              .forEach(statement -> statement.prepare(out));
          out.put(Replay.SYNC);
        });
  }

  @Override
  public void echo(int value, Answer answer) {
    socket.send(
        answer,
        out -> {
          echo.execute(out, value);
          out.put(Replay.SYNC);
        });
  }

  @Override
  public void transaction(int firstValue, Answer answer) {
    socket.send(
        answer,
        out -> {
          begin.execute(out);
          transaction.forEach(statement -> statement.execute(out, firstValue));
          commit.execute(out);
          out.put(Replay.SYNC);
        });
  }

  @Override
  public void batch(int firstValue, int rows, Answer answer) {
    socket.send(
        answer,
        out -> {
          for (int i = 0; i < rows; i++) {
            insert.execute(out, firstValue + i);
          }
          out.put(Replay.SYNC);
        });
  }

  /** Only counts the rows. */
  @Override
  public void read(Table table, Answer answer) {
    socket.send(
        answer,
        out -> {
          Objects.requireNonNull(selects.get(table)).execute(out);
          out.put(Replay.SYNC);
        });
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private void await(Consumer<ByteBuffer> request) throws IOException {
    var outcome = new CompletableFuture<Optional<Throwable>>();
    socket.send((sum, error) -> outcome.complete(Optional.ofNullable(error)), request);
    Optional<Throwable> error = outcome.join();
    if (error.isPresent()) {
      throw new IOException(error.get());
    }
  }

  /** What the socket's thread does between reads. The fastest depends on the case and machine. */
  public enum Waiting {
    /** Sleeps until bytes come, so the server pays for waking it. */
    SLEEP,
    /** Polls without rest. */
    SPIN,
    /** Lets replies gather, for about 60 µs with Linux's timer slack. */
    SHORT_PAUSE,
    /** Lets replies gather for about 200 µs. */
    LONG_PAUSE
  }
}
