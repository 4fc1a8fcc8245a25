package dev.penstock.internal.net;

import dev.penstock.internal.common.Durations;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * A cancel request, on a socket of its own that is encrypted if its connection is. The server hangs
 * up once it has acted on it.
 */
final class CancelRequest {

  private final WireBuffer out = new WireBuffer();
  private final MessageReader in = new MessageReader();
  private final Endpoint server;
  private final Consumer<Boolean> onDone;
  private final EventLoop.Timer timer;
  private @Nullable Transport transport;
  private boolean secured;
  private boolean finished;

  /** {@code onDone} hears true when the request can no longer strike, and false if it still may. */
  private CancelRequest(
      EventLoop loop, Endpoint server, Duration patience, Consumer<Boolean> onDone) {
    this.server = server;
    this.onDone = onDone;
    timer = loop.schedule(Durations.toNanos(patience), () -> finish(out.size() > 0));
  }

  static void send(
      EventLoop loop, Endpoint server, byte[] key, Duration patience, Consumer<Boolean> onDone) {
    CancelRequest request = new CancelRequest(loop, server, patience, onDone);
    Frontend.cancelRequest(request.out, key);
    try {
      request.transport = new Transport(loop, server.address(), TcpOptions.PLAIN, request::onReady);
    } catch (IOException e) {
      request.finish(true);
    }
  }

  private void onReady() {
    try {
      if (!finished && transport != null && transport.finishConnect() && isSecured(transport)) {
        transport.write(out);
        if (transport.read(in) < 0 || in.size() > 0) {
          finish(true);
        }
      }
    } catch (IOException | RuntimeException e) {
      finish(true);
    }
  }

  private boolean isSecured(Transport on) throws IOException {
    Supplier<SSLEngine> engines = server.engines();
    if (engines == null || secured) {
      return true;
    } else if (on.engine() == null) {
      Transport.Answer answer = server.directTls() ? Transport.Answer.YES : on.askForTls();
      if (answer == Transport.Answer.PENDING) {
        return false;
      } else if (answer == Transport.Answer.NO) {
        throw new SSLException("the key must not travel in the clear");
      }
      on.startTls(engines.get());
    }
    secured = on.handshake(in);
    return secured;
  }

  private void finish(boolean spent) {
    finished = true;
    timer.cancel();
    if (transport != null) {
      transport.close(false);
    }
    onDone.accept(spent);
  }
}
