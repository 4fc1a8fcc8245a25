package dev.penstock.internal.adba.lob;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.common.Log;
import dev.penstock.internal.engine.Stage;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousByteChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.CompletionHandler;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadPendingException;
import java.nio.channels.WritePendingException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import jdk.incubator.sql2.Operation;
import org.jspecify.annotations.Nullable;

/** Reads or writes a blob at its position, one queued operation at a time. */
final class BlobChannel implements AsynchronousByteChannel {
  private static final int LARGEST_TRANSFER = 16 << 20;

  private final Blob blob;
  private final boolean reads;
  private volatile boolean pending;
  private volatile boolean open = true;

  BlobChannel(Blob blob, boolean reads) {
    this.blob = blob;
    this.reads = reads;
  }

  @Override
  public synchronized CompletableFuture<Integer> read(ByteBuffer into) {
    if (!reads) {
      throw new NonReadableChannelException();
    } else if (pending) {
      throw new ReadPendingException();
    } else if (into.isReadOnly()) {
      throw new IllegalArgumentException("The buffer is read-only.");
    }
    int wanted = Math.min(into.remaining(), LARGEST_TRANSFER);
    return transfer(
        blob.readOperation(wanted),
        data -> {
          into.put(data.getBytes(ISO_8859_1));
          return data.isEmpty() && wanted > 0 ? -1 : data.length();
        });
  }

  @Override
  public <A extends @Nullable Object> void read(
      ByteBuffer into, A attachment, CompletionHandler<Integer, ? super A> handler) {
    report(read(into), attachment, handler);
  }

  @Override
  public synchronized CompletableFuture<Integer> write(ByteBuffer from) {
    if (reads) {
      throw new NonWritableChannelException();
    } else if (pending) {
      throw new WritePendingException();
    }
    byte[] bytes = new byte[Math.min(from.remaining(), LARGEST_TRANSFER)];
    from.get(from.position(), bytes);
    return transfer(
        blob.writeOperation(new String(bytes, ISO_8859_1)),
        count -> {
          from.position(from.position() + count);
          return count;
        });
  }

  @Override
  public <A extends @Nullable Object> void write(
      ByteBuffer from, A attachment, CompletionHandler<Integer, ? super A> handler) {
    report(write(from), attachment, handler);
  }

  private <T> CompletableFuture<Integer> transfer(
      Operation<T> operation, Function<T, Integer> toCount) {
    if (!open) {
      return CompletableFuture.failedFuture(new ClosedChannelException());
    }
    CompletableFuture<T> stage = operation.submit().getCompletionStage().toCompletableFuture();
    pending = true;
    // A copy, so that a caller who cancels it cannot keep the transfer from being accounted for.
    return stage.thenApply(toCount).whenComplete((count, failure) -> pending = false).copy();
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private static <A extends @Nullable Object> void report(
      CompletableFuture<Integer> transfer, A attachment, CompletionHandler<Integer, ? super A> to) {
    transfer.whenComplete(
        (count, failure) ->
            Log.guard(
                Log.DEFAULT,
                "A channel's completion handler",
                () -> {
                  if (failure == null) {
                    to.completed(count, attachment);
                  } else {
                    to.failed(Stage.unwrap(failure), attachment);
                  }
                }));
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() {
    open = false;
  }
}
