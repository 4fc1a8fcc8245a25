package dev.penstock.internal.net;

import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** TLS on a socket that never blocks. It keeps back no whole record, so the selector sees all. */
final class TlsLayer {
  private static final int RECORDS_BUFFERED = 4;
  private static final int FIRST_RECORD_TYPE = 20;
  private static final int LAST_RECORD_TYPE = 23;

  private final SocketChannel channel;
  private final SSLEngine engine;
  private final int recordSize;
  private final ByteBuffer nothing = ByteBuffer.allocate(0);

  /** Both are kept ready to be added to. */
  private final ByteBuffer incoming;

  private final ByteBuffer outgoing;

  TlsLayer(SocketChannel channel, SSLEngine engine) throws SSLException {
    this.channel = channel;
    this.engine = engine;
    recordSize = engine.getSession().getPacketBufferSize();
    incoming = ByteBuffer.allocate(RECORDS_BUFFERED * recordSize);
    outgoing = ByteBuffer.allocate(RECORDS_BUFFERED * recordSize);
    engine.beginHandshake();
  }

  SSLEngine engine() {
    return engine;
  }

  /** Goes as far as it can, and returns whether the handshake is over. */
  boolean handshake(MessageReader in) throws IOException {
    WireBuffer noData = new WireBuffer();
    int progress;
    do {
      progress = write(noData);
      if (engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING) {
        return true;
      }
      int count = read(in);
      if (count < 0) {
        throw new SSLException("the server hung up during the handshake");
      }
      progress += count;
    } while (progress > 0);
    return false;
  }

  /** Returns how many bytes came from the socket, or -1 at the end of the stream. */
  int read(MessageReader in) throws IOException {
    int count = channel.read(incoming);
    int before = in.size();
    boolean open = unwrapAll(in);
    // What came before the end is handed on first. The end shows again at the next read.
    return in.size() > before ? Math.max(count, 1) : open ? count : -1;
  }

  private boolean unwrapAll(MessageReader in) throws SSLException {
    incoming.flip();
    try {
      while (incoming.hasRemaining()) {
        byte type = incoming.get(incoming.position());
        if (type < FIRST_RECORD_TYPE || type > LAST_RECORD_TYPE) {
          // The engine would take half of all garbage for SSL 2, and wait for the rest.
          throw new SSLException("the server sent bytes that are not TLS");
        }
        SSLEngineResult result = engine.unwrap(incoming, in.space(recordSize));
        in.filled(result.bytesProduced());
        if (result.getStatus() == Status.CLOSED) {
          return false;
        } else if (result.getStatus() == Status.BUFFER_OVERFLOW) {
          throw new SSLException("the server sent a record that is too large");
        } else if (!serveEngine() && result.bytesConsumed() == 0) {
          break;
        }
      }
      return true;
    } finally {
      incoming.compact();
    }
  }

  /** Does what the engine needs before it can go on. Returns whether there was anything. */
  private boolean serveEngine() throws SSLException {
    for (boolean served = false; ; served = true) {
      HandshakeStatus status = engine.getHandshakeStatus();
      if (status == HandshakeStatus.NEED_TASK) {
        for (Runnable task = engine.getDelegatedTask();
            task != null;
            task = engine.getDelegatedTask()) {
          task.run();
        }
      } else if (status != HandshakeStatus.NEED_WRAP || !wrap(nothing)) {
        return served;
      }
    }
  }

  /** Returns whether a record was made. Data leaves room for one of the engine's own. */
  private boolean wrap(ByteBuffer plain) throws SSLException {
    return outgoing.remaining() >= (plain.hasRemaining() ? 2 : 1) * recordSize
        && engine.wrap(plain, outgoing).bytesProduced() > 0;
  }

  /** Writes what the socket will take, and returns how many bytes that was. */
  int write(WireBuffer out) throws IOException {
    int total = 0;
    while (true) {
      serveEngine();
      for (boolean wrapped = true; wrapped && out.size() > 0; ) {
        ByteBuffer pending = out.pending();
        int start = pending.position();
        wrapped = wrap(pending);
        out.drained(pending.position() - start);
      }
      if (!hasUnsent()) {
        if (out.size() > 0 && engine.isOutboundDone()) {
          throw new SSLException("the server has closed the TLS session");
        }
        return total;
      }
      total += channel.write(outgoing.flip());
      outgoing.compact();
      if (hasUnsent()) {
        return total;
      }
    }
  }

  boolean hasUnsent() {
    return outgoing.position() > 0;
  }

  /** Says goodbye if the socket takes it at once, which spares the server's log a complaint. */
  void close() throws IOException {
    engine.closeOutbound();
    write(new WireBuffer());
  }
}
