package dev.penstock.benchmarks.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.benchmarks.client.Client.Answer;
import dev.penstock.benchmarks.client.LimitClient.Waiting;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A pipelined connection that reads no more of a reply than it takes to check the answer. */
final class BareSocket {
  private static final int BUFFER_BYTES = 1 << 20;
  private static final int HEADER_BYTES = 5;
  private static final int ECHO_ROW_BYTES = Short.BYTES + 2 * Integer.BYTES;

  private final SocketChannel channel;
  private final Selector selector = Selector.open();
  private final SelectionKey key;
  private final Waiting waiting;
  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean asleep = new AtomicBoolean();
  private final ByteBuffer in = ByteBuffer.allocateDirect(BUFFER_BYTES);

  // Callers fill one buffer, under this object's lock, while the thread writes the other.
  private ByteBuffer filling = ByteBuffer.allocateDirect(BUFFER_BYTES);
  private ByteBuffer writing = ByteBuffer.allocateDirect(BUFFER_BYTES).flip();

  private int sum;
  private volatile @Nullable Exception failure;

  BareSocket(Address address, Waiting waiting) throws IOException {
    this.waiting = waiting;
    channel = SocketChannel.open(new InetSocketAddress(address.host(), address.port()));
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    key = channel.register(selector, SelectionKey.OP_READ);
    new Thread(this::run, "bare-socket").start();
  }

  /**
   * Queues a request that ends in one ReadyForQuery. Its answer sums its echoed values, and counts
   * its other rows and its inserts.
   */
  void send(Answer answer, Consumer<ByteBuffer> request) {
    synchronized (this) {
      request.accept(filling);
      answers.add(answer);
    }
    if (failure != null) {
      failAll();
    } else if (asleep.get() && asleep.getAndSet(false)) {
      selector.wakeup();
    }
  }

  void close() throws IOException {
    channel.close();
    selector.close();
  }

  private void run() {
    try {
      while (true) {
        write();
        awaitReplies();
        read();
      }
    } catch (IOException | RuntimeException e) {
      failure = e;
      failAll();
    }
  }

  private void failAll() {
    for (Answer answer; (answer = answers.poll()) != null; ) {
      answer.accept(null, failure);
    }
  }

  private void write() throws IOException {
    if (!writing.hasRemaining()) {
      synchronized (this) {
        ByteBuffer empty = writing.clear();
        writing = filling.flip();
        filling = empty;
      }
    }
    if (writing.hasRemaining()) {
      channel.write(writing);
    }
  }

  private void awaitReplies() throws IOException {
    switch (answers.isEmpty() ? Waiting.SLEEP : waiting) {
      case SLEEP -> sleep();
      case SPIN -> Thread.onSpinWait();
      case SHORT_PAUSE -> LockSupport.parkNanos(10_000);
      case LONG_PAUSE -> LockSupport.parkNanos(150_000);
    }
  }

  private void sleep() throws IOException {
    key.interestOps(SelectionKey.OP_READ | (writing.hasRemaining() ? SelectionKey.OP_WRITE : 0));
    asleep.set(true);
    if (writing.hasRemaining() || nothingIsQueued()) {
      selector.select(ready -> {});
    }
    asleep.set(false);
  }

  private synchronized boolean nothingIsQueued() {
    return filling.position() == 0;
  }

  private void read() throws IOException {
    if (channel.read(in) < 0) {
      throw new EOFException("The server hung up");
    }
    int start = 0;
    while (in.position() - start >= HEADER_BYTES) {
      int end = start + 1 + in.getInt(start + 1);
      if (end > in.position()) {
        break;
      }
      accept((char) in.get(start), start + HEADER_BYTES, end);
      start = end;
    }
    in.flip().position(start).compact();
  }

  private void accept(char type, int body, int end) throws IOException {
    switch (type) {
      case 'D' -> sum += end - body == ECHO_ROW_BYTES ? in.getInt(end - Integer.BYTES) : 1;
      // The tag "INSERT 0 1" ends in its count and a NUL.
      case 'C' -> sum += in.get(body) == 'I' ? in.get(end - 2) - '0' : 0;
      case 'E' ->
          throw new IOException(
              UTF_8.decode(in.slice(body, end - body)).toString().replace('\0', ' '));
      case 'Z' -> {
        answers.remove().accept(sum, null);
        sum = 0;
      }
      default -> {}
    }
  }
}
