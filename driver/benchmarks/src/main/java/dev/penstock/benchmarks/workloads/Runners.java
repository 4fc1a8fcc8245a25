package dev.penstock.benchmarks.workloads;

import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/** Clocks the workloads, and checks what they read. {@link Schema} checks what they store. */
final class Runners {
  /** With one, the median turn could be one that no garbage collection fell in. */
  private static final int FEWEST_READS = 2;

  private Runners() {}

  /** Reads a list, which must hold the rows that are numbered from 1, in order. */
  static <T> Runner reading(int rows, IntFunction<T> numbered, Callable<List<T>> read) {
    int rightHash = IntStream.rangeClosed(1, rows).mapToObj(numbered).toList().hashCode();
    Callable<Sample> checkedRead =
        () -> {
          var result = new AtomicReference<List<T>>();
          Sample sample =
              Meter.measure(
                  () -> {
                    List<T> values = read.call();
                    result.set(values);
                    return requireCount(rows, values.size());
                  });
          if (Objects.hashCode(result.get()) != rightHash) {
            throw Problem.wrong("the values read differ from the query's");
          }
          return sample;
        };
    return length -> Meter.repeat(length, FEWEST_READS, checkedRead);
  }

  static Runner oneByOne(int count, OneByOne way, OneByOne.Operation operation) {
    return repeating(
        count,
        () -> {
          way.run(count, operation);
          return count;
        });
  }

  static Runner copyingFile(int rows, Tasks.CopyingIn tasks) throws IOException {
    Path file = Files.createTempFile("penstock-items", ".csv");
    file.toFile().deleteOnExit();
    try (var csv = new BufferedOutputStream(Files.newOutputStream(file))) {
      Item.writeFirst(rows, csv);
    }
    return repeating(rows, () -> tasks.copyIn(file));
  }

  static Runner copyingItems(int rows, CopyFormat format, Tasks.CopyingIn tasks) {
    List<Item> items = Item.first(rows);
    return repeating(rows, () -> tasks.copyIn(items, format));
  }

  /** The bytes are discarded, so their checksum has to be taken on the clock. */
  static Runner copyingOut(int rows, Sender sender) throws IOException {
    CheckedOutputStream right = discarding();
    Item.writeFirst(rows, right);
    return repeating(
        rows,
        () -> {
          CheckedOutputStream sink = discarding();
          long sent = sender.copyOut(sink);
          if (sink.getChecksum().getValue() != right.getChecksum().getValue()) {
            throw Problem.wrong("the bytes copied out differ from the table's CSV");
          }
          return sent;
        });
  }

  /** Returns a runner that closes the driver when it is closed. */
  static Runner closing(Tasks tasks, Runner runner) {
    return new Runner() {
      @Override
      public Sample turn(Duration length) throws Exception {
        return runner.turn(length);
      }

      @Override
      public void close() {
        tasks.close();
      }
    };
  }

  /** A turn does the whole work at least once, and never a part of it. */
  private static Runner repeating(int units, Meter.Work work) {
    return length ->
        Meter.measure(
            () -> {
              long deadline = System.nanoTime() + length.toNanos();
              long done = 0;
              do {
                done += requireCount(units, work.run());
              } while (System.nanoTime() - deadline < 0);
              return done;
            });
  }

  private static long requireCount(int right, long found) throws Problem {
    if (found != right) {
      throw Problem.wrong(found + " rows instead of " + right);
    }
    return found;
  }

  private static CheckedOutputStream discarding() {
    return new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32());
  }

  interface Sender {
    long copyOut(OutputStream csv) throws Exception;
  }
}
