package dev.penstock.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** One client's connection through a {@link Relay}. */
final class RelayLink {
  private static final int BUFFER_BYTES = 64 * 1024;

  private final Relay relay;
  private final Socket client;
  private final Socket server = new Socket();
  private final Duration delay;
  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean answered = new AtomicBoolean(true);
  private final Tripwire requestTrip;
  private final Tripwire replyTrip;
  private boolean replaced;

  RelayLink(Relay relay, Socket client, Duration delay, Tripwire requestTrip, Tripwire replyTrip) {
    this.relay = relay;
    this.client = client;
    this.delay = delay;
    this.requestTrip = requestTrip;
    this.replyTrip = replyTrip;
  }

  void start(InetSocketAddress address) {
    spawn(
        "relay-replies",
        () -> {
          try {
            server.connect(address);
            server.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
            startRequests();
            copy(server.getInputStream(), new Throttle(relay::bandwidth, this::deliverReply));
          } finally {
            close();
          }
        });
  }

  void close() {
    for (Socket socket : List.of(client, server)) {
      try {
        socket.close();
      } catch (IOException alreadyBroken) {
        // It is closed all the same.
      }
    }
    threads.forEach(Thread::interrupt);
    relay.forget(this);
  }

  void replaceReplies(byte[] replacement) throws IOException {
    replaced = true;
    sendToClient(replacement, replacement.length);
  }

  synchronized void sendToClient(byte[] bytes, int length) throws IOException {
    relay.countReplyBytes(length);
    int step = relay.isDribbling() ? 1 : length;
    for (int at = 0; at < length; at += step) {
      client.getOutputStream().write(bytes, at, step);
    }
  }

  private void startRequests() throws IOException {
    OutputStream out = server.getOutputStream();
    Sink toServer =
        (bytes, length) -> {
          relay.awaitSound();
          if (length < 0) {
            server.shutdownOutput();
          } else {
            requestTrip.pass(
                this,
                length,
                allowed -> {
                  relay.countRequestBytes(allowed);
                  out.write(bytes, 0, allowed);
                });
          }
        };
    Sink sink = new Throttle(relay::bandwidth, delay.isZero() ? toServer : delayed(toServer));
    spawn(
        "relay-requests",
        () ->
            copy(
                client.getInputStream(),
                (bytes, length) -> {
                  if (length > 0 && answered.getAndSet(false)) {
                    relay.countRoundTrip();
                  }
                  sink.accept(bytes, length);
                }));
  }

  private Sink delayed(Sink sink) {
    var line = new DelayLine(delay);
    spawn("relay-delay", () -> line.drainTo(sink));
    return line;
  }

  private void deliverReply(byte[] bytes, int length) throws IOException, InterruptedException {
    relay.awaitSound();
    if (length > 0 && !replaced) {
      answered.set(true);
      replyTrip.pass(this, length, allowed -> sendToClient(bytes, allowed));
    }
  }

  private static void copy(InputStream in, Sink sink) throws IOException, InterruptedException {
    byte[] buffer = new byte[BUFFER_BYTES];
    int length;
    do {
      try {
        length = in.read(buffer);
      } catch (IOException reset) {
        length = -1;
      }
      sink.accept(buffer, length);
    } while (length >= 0);
  }

  private void spawn(String name, Pump pump) {
    var thread =
        new Thread(
            () -> {
              try {
                pump.run();
              } catch (IOException | InterruptedException ended) {
                // The reply pump closes the link, once the server's last words are delivered.
              }
            },
            name);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }

  /** Takes the first {@code length} bytes; a negative length is the end of the stream. */
  interface Sink {
    void accept(byte[] bytes, int length) throws IOException, InterruptedException;
  }

  private interface Pump {
    void run() throws IOException, InterruptedException;
  }
}
