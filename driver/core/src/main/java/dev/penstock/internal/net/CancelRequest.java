package dev.penstock.internal.net;

import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A cancel request, on a socket of its own. The server hangs up once it has acted on it. */
final class CancelRequest {
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(5);

  private final WireBuffer out = new WireBuffer();
  private final Consumer<Boolean> onDone;
  private final EventLoop.Timer timer;
  private @Nullable Link link;

  /** {@code onDone} hears true when the request can no longer strike, and false if it still may. */
  private CancelRequest(EventLoop loop, Consumer<Boolean> onDone) {
    this.onDone = onDone;
    timer = loop.schedule(PATIENCE, () -> finish(out.size() > 0));
  }

  static void send(EventLoop loop, InetSocketAddress server, byte[] key, Consumer<Boolean> onDone) {
    CancelRequest request = new CancelRequest(loop, onDone);
    Frontend.cancelRequest(request.out, key);
    try {
      request.link = new Link(loop, server, request::onReady);
    } catch (IOException e) {
      request.finish(true);
    }
  }

  private void onReady() {
    try {
      if (link != null && link.finishConnect()) {
        link.write(out);
        if (link.read(new MessageReader()) < 0) {
          finish(true);
        }
      }
    } catch (IOException e) {
      finish(true);
    }
  }

  private void finish(boolean spent) {
    timer.cancel();
    if (link != null) {
      link.close(false);
    }
    onDone.accept(spent);
  }
}
