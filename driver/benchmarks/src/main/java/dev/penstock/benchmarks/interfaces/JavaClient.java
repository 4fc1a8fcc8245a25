package dev.penstock.benchmarks.interfaces;

import java.io.FileDescriptor;
import java.io.FileOutputStream;

/** The loop that the Java clients share, as the C clients share client.c. */
abstract class JavaClient {
  /** Each main makes its client first of all, so the clock covers loading the driver's classes. */
  private final long start = System.nanoTime();

  final Arguments arguments;
  final Printer printer;

  JavaClient(String... words) {
    arguments = new Arguments(words);
    printer = new Printer(new FileOutputStream(FileDescriptor.out), arguments.print);
  }

  /** Opens a connection, runs the query for each of these keys, and closes it. */
  abstract void connectAndRun(int firstKey, int lastKey) throws Exception;

  final void run() throws Exception {
    int each = arguments.keep ? arguments.iterations : 1;
    for (int first = 1; first <= arguments.iterations; first += each) {
      connectAndRun(first, first + each - 1);
    }
    printer.flush();
    long nanos = System.nanoTime() - start;
    System.err.printf("rows=%s bytes=%s nanos=%s%n", printer.rows(), printer.bytes(), nanos);
  }
}
