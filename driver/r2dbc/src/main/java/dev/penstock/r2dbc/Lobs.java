package dev.penstock.r2dbc;

import io.r2dbc.spi.Blob;
import io.r2dbc.spi.Clob;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/** A Blob is a bytea and a Clob is text. Both travel whole, and so are held in memory. */
final class Lobs {
  private Lobs() {}

  /** Leaves the buffer's position as it is. */
  static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  static Blob blob(byte[] content) {
    return Blob.from(Once.of(ByteBuffer.wrap(content)));
  }

  static Clob clob(String content) {
    return Clob.from(Once.of(content));
  }

  /** The bytes of a Blob, or the String of a Clob. */
  static CompletableFuture<Object> read(Object lob) {
    if (lob instanceof Blob blob) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      return read(blob.stream(), part -> bytes.writeBytes(bytesOf(part)), bytes::toByteArray);
    }
    StringBuilder text = new StringBuilder();
    return read(((Clob) lob).stream(), text::append, text::toString);
  }

  private static <T> CompletableFuture<Object> read(
      Publisher<T> source, Consumer<T> onPart, Supplier<Object> whole) {
    CompletableFuture<Object> content = new CompletableFuture<>();
    source.subscribe(
        new Subscriber<T>() {
          @Override
          public void onSubscribe(Subscription subscription) {
            subscription.request(Long.MAX_VALUE);
          }

          @Override
          public void onNext(T part) {
            onPart.accept(part);
          }

          @Override
          public void onError(Throwable failure) {
            content.completeExceptionally(failure);
          }

          @Override
          public void onComplete() {
            content.complete(whole.get());
          }
        });
    return content;
  }
}
