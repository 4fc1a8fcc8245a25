package dev.penstock.internal.database;

import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.protocol.Failures;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A COPY to the client, written out by a worker thread. */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class Download {
  private interface Sink {
    void fill() throws IOException;
  }

  private static final int CHUNK_SIZE = 64 << 10;
  private static final int CHUNKS_AHEAD = 8;

  private final Client client;
  private final Engine engine;
  private final BlockingReader<ByteBuffer> chunks;
  private final StreamJob<ByteBuffer> job;

  Download(Client client, String sql) {
    this.client = client;
    engine = client.engine;
    chunks = new BlockingReader<>(engine, CHUNKS_AHEAD);
    job = StreamJob.copy(engine, sql, CHUNK_SIZE, chunks);
  }

  CompletableFuture<Long> to(OutputStream bytes) {
    return start(() -> write(bytes));
  }

  /** A failure leaves neither half a file nor harm to the one that was there. */
  CompletableFuture<Long> to(Path file) {
    return start(
        () -> {
          Path target = Files.exists(file) ? file.toRealPath() : file;
          if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new IOException(file + " is not a regular file; pass an OutputStream for it");
          }
          String suffix = "." + Long.toHexString(ThreadLocalRandom.current().nextLong()) + ".part";
          Path part = target.resolveSibling(target.getFileName() + suffix);
          try {
            try (OutputStream bytes = Files.newOutputStream(part, StandardOpenOption.CREATE_NEW)) {
              keepPermissions(target, part);
              write(bytes);
            }
            Files.move(part, target, StandardCopyOption.ATOMIC_MOVE);
          } finally {
            Files.deleteIfExists(part);
          }
        });
  }

  private static void keepPermissions(Path old, Path replacement) throws IOException {
    if (Files.exists(old) && old.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(replacement, Files.getPosixFilePermissions(old));
    }
  }

  private void write(OutputStream bytes) throws IOException {
    while (chunks.hasNext()) {
      ByteBuffer chunk = chunks.next();
      bytes.write(chunk.array(), chunk.arrayOffset(), chunk.limit());
    }
    bytes.flush();
  }

  private CompletableFuture<Long> start(Sink sink) {
    CompletableFuture<Long> result = new Stage<>(engine);
    // The writing outlasts the job, and close() must wait for it too.
    boolean isNew = client instanceof Database;
    PenstockException refusal = engine.admit(0, isNew);
    job.open();
    client.submit(job, refusal == null ? Verbs.notCopy(job.sql(), false) : refusal, null);
    if (job.isWithdrawn()) {
      job.result.whenComplete((count, failure) -> engine.complete(result, count, failure));
      if (refusal == null) {
        engine.finish(0, isNew);
      }
      return result;
    }
    result.whenComplete((count, failure) -> chunks.close());
    CompletableFuture<Boolean> written = new CompletableFuture<>();
    if (job.owner != null) {
      job.owner.endAfter(written);
    }
    engine.runBlocking(
        () -> {
          Throwable failure = fill(sink);
          if (failure != null && job.owner != null) {
            // The transaction may be about to delete what it thinks was saved.
            job.owner.onFailure(
                failure instanceof RuntimeException unchecked
                    ? unchecked
                    : new CompletionException(failure));
            job.abandon(Failures.of(Failures.CANCELLED, "Its output failed."));
          }
          written.complete(true);
          engine.complete(result, failure == null ? job.result.join() : null, failure);
          engine.finish(0, isNew);
        });
    return result;
  }

  private @Nullable Throwable fill(Sink sink) {
    try {
      sink.fill();
      return null;
    } catch (IOException e) {
      chunks.close();
      String message = "The COPY was abandoned, as its output failed: " + e;
      return Failures.uncertain(Failures.CANCELLED, message, job.sql(), e);
    } catch (Throwable thrown) {
      chunks.close();
      return thrown;
    }
  }
}
