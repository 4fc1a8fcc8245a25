package dev.penstock.faults;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import java.io.File;
import java.io.IOException;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.incubator.sql2.PrimitiveOperation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Fails a test after which a thread or a socket is left, or in which the driver logged a bug. */
@Timeout(value = 60, threadMode = SEPARATE_THREAD)
abstract class Fixture {
  private static final Logger LOG = Logger.getLogger("dev.penstock");
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();
  private final List<Throwable> bugs = new CopyOnWriteArrayList<>();
  private Set<Object> heldBefore;

  @BeforeEach
  void takeStock() throws IOException {
    Site.openGate();
    Site.run("truncate t");
    Selector.open().close(); // the JDK opens a socket of its own for the first
    heldBefore = held();
    LOG.setFilter(
        record -> {
          if (record.getLevel().equals(Level.SEVERE)) {
            bugs.add(new AssertionError(record.getMessage(), record.getThrown()));
          }
          return true;
        });
  }

  @AfterEach
  @Timeout(value = 60, threadMode = SEPARATE_THREAD)
  void checkForLeaks() throws Exception {
    try {
      Site.openGate();
      closeWhatWasOpened();
      eventually(() -> assertThat(held()).as("threads and sockets").isSubsetOf(heldBefore));
      assertThat(bugs).isEmpty();
    } finally {
      LOG.setFilter(null);
    }
  }

  <T extends AutoCloseable> T closeAfterTest(T resource) {
    opened.push(resource);
    return resource;
  }

  void closeWhatWasOpened() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  Database open(Database.Builder builder) {
    return closeAfterTest(builder.build());
  }

  /** Asserts that every kind of connection can still be had, and gives the right answer. */
  static void assertUsable(Database db) {
    assertThat(await(db.sql("select 7").one(int.class))).isEqualTo(7);
    var inTransaction = db.transaction(tx -> tx.sql("select 8").one(int.class));
    assertThat(await(inTransaction)).isEqualTo(8);
  }

  /** Asserts a failure that promises to have had no effect, and returns its message. */
  static String assertRefused(CompletionStage<?> stage, String... sqlStates) {
    var failure = (PenstockException) assertFails(stage, sqlStates);
    assertThat(failure.mayHaveRun()).as("mayHaveRun() of %s", failure).isFalse();
    return failure.getMessage();
  }

  static <T> CompletableFuture<T> submit(PrimitiveOperation<T> operation) {
    return operation.submit().getCompletionStage().toCompletableFuture();
  }

  static Stream<Thread> driverThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("penstock-"));
  }

  /** The driver's threads and, where the system lists them, this JVM's sockets and selectors. */
  private static Set<Object> held() {
    Set<Object> held = driverThreads().collect(Collectors.toCollection(HashSet::new));
    for (File descriptor :
        Objects.requireNonNullElse(DESCRIPTORS.toFile().listFiles(), new File[0])) {
      try {
        String target = Files.readSymbolicLink(descriptor.toPath()).toString();
        if (target.startsWith("socket:") || target.contains("eventpoll")) {
          held.add(descriptor.getName() + " " + target);
        }
      } catch (IOException closedMeanwhile) {
        // Then it is not held.
      }
    }
    return held;
  }
}
