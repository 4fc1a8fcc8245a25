package dev.penstock.internal.net;

import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.Login;
import dev.penstock.internal.protocol.ScramKeys;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.ProtocolViolation;
import dev.penstock.internal.wire.WireBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketAddress;
import java.security.cert.X509Certificate;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** One try at one address: the socket, TLS, the login, and the server's role if that matters. */
final class Attempt {
  /** No message of a login comes near this. */
  private static final int LONGEST_MESSAGE = 1 << 20;

  private enum Step {
    CONNECT,
    ASK_FOR_TLS,
    HANDSHAKE,
    LOG_IN,
    ASK_ROLE,
    OVER
  }

  /** It may hold the start of what follows the login. */
  final MessageReader in = new MessageReader();

  final Host host;
  final SocketAddress address;
  final boolean wantsTls;
  private final WireBuffer out = new WireBuffer();
  private final EventLoop loop;
  private final ConnectionSettings settings;
  private final Backend backend;
  private final ScramKeys keys;
  private final Consumer<@Nullable Throwable> onEnd;
  private @Nullable Link link;
  private @Nullable Supplier<SSLEngine> engines;
  private @Nullable Login login;
  private Step step = Step.CONNECT;

  /** While an errand runs, the buffers and the login are its alone. */
  private boolean onErrand;

  private long askedAt;
  private long roundTripNanos = Long.MAX_VALUE;

  Attempt(
      EventLoop loop,
      ConnectionSettings settings,
      Backend backend,
      ScramKeys keys,
      Host host,
      SocketAddress address,
      boolean wantsTls,
      Consumer<@Nullable Throwable> onEnd) {
    this.loop = loop;
    this.settings = settings;
    this.backend = backend;
    this.keys = keys;
    this.host = host;
    this.address = address;
    this.wantsTls = wantsTls;
    this.onEnd = onEnd;
  }

  /** Takes every step that needs no waiting. */
  void advance() {
    try {
      if (link == null && step != Step.OVER) {
        link = new Link(loop, address, settings.route().tcp(), this::advance);
      }
      for (Step before = null; before != step && !onErrand && step != Step.OVER; ) {
        before = step;
        switch (step) {
          case CONNECT -> connect();
          case ASK_FOR_TLS -> askForTls();
          case HANDSHAKE -> handshake();
          default -> converse();
        }
      }
    } catch (Throwable failure) {
      fail(failure);
    }
  }

  private void connect() throws IOException {
    if (!link().finishConnect()) {
      return;
    } else if (!wantsTls) {
      logIn();
    } else if (settings.tls().direct()) {
      prepareTls();
    } else {
      step = Step.ASK_FOR_TLS;
    }
  }

  private void askForTls() throws IOException {
    Link.Answer answer = link().askForTls();
    if (answer == Link.Answer.YES) {
      prepareTls();
    } else if (answer == Link.Answer.NO && settings.tls().mode() == Tls.Mode.REQUIRE) {
      throw new SSLException(
          "the server does not offer TLS, which sslmode demands. Turn ssl on there");
    } else if (answer == Link.Answer.NO) {
      logIn();
    }
  }

  private void prepareTls() {
    step = Step.HANDSHAKE;
    runErrand(
        () -> {
          try {
            return settings.tls().engines().prepare(host);
          } catch (IOException e) {
            throw new SSLException(e.getMessage(), e);
          }
        },
        prepared -> engines = prepared);
  }

  private void handshake() throws IOException {
    if (link().engine() == null) {
      link().startTls(Objects.requireNonNull(engines).get());
    }
    try {
      if (!link().handshake(in)) {
        return;
      }
    } catch (IOException e) {
      throw e instanceof SSLException ? e : new SSLException(e.getMessage(), e);
    }
    SSLEngine engine = Objects.requireNonNull(link().engine());
    if (settings.tls().direct() && !"postgresql".equals(engine.getApplicationProtocol())) {
      throw new SSLException("the server did not confirm that it speaks PostgreSQL's protocol");
    }
    logIn();
  }

  private void logIn() throws SSLPeerUnverifiedException {
    SSLEngine engine = link().engine();
    X509Certificate certificate =
        engine == null ? null : (X509Certificate) engine.getSession().getPeerCertificates()[0];
    Credentials who = settings.credentials();
    login =
        new Login(
            out,
            backend,
            who.user(),
            () -> who.passwords().find(host),
            who.rules(),
            keys,
            certificate);
    login.start(settings.startup());
    step = Step.LOG_IN;
  }

  private void converse() throws IOException {
    Login talk = Objects.requireNonNull(login);
    int count = 0;
    // One read a turn, so that a flood cannot keep the loop from its timers.
    for (boolean hasRead = false; ; hasRead = true) {
      while (in.open()) {
        if (Login.isSlow(in)) {
          runErrand(() -> talk.receive(in), never -> in.consume());
          return;
        }
        boolean ready = talk.receive(in);
        in.consume();
        if (ready && isLastAnswer(talk)) {
          step = Step.OVER;
          onEnd.accept(null);
          return;
        }
      }
      if (in.size() > LONGEST_MESSAGE) {
        throw new ProtocolViolation("far more than a login takes");
      } else if (count < 0) {
        throw new EOFException("the server closed it");
      } else if (hasRead) {
        send();
        return;
      }
      count = exchangeBytes();
    }
  }

  private void send() throws IOException {
    if (out.size() > 0) {
      askedAt = System.nanoTime();
    }
    link().write(out);
  }

  private int exchangeBytes() throws IOException {
    try {
      send();
    } catch (IOException e) {
      // The server's last words say more than a broken pipe.
      if (link().read(in) <= 0) {
        throw e;
      }
      return -1;
    }
    int before = in.size();
    int count = link().read(in);
    if (in.size() > before) {
      roundTripNanos = Math.min(roundTripNanos, System.nanoTime() - askedAt);
    }
    return count;
  }

  private boolean isLastAnswer(Login talk) {
    boolean mayAsk = step == Step.LOG_IN && settings.route().target() != HostKind.ANY;
    step = Step.ASK_ROLE;
    return !(mayAsk && talk.askRole(settings.pooler() != null));
  }

  private <T> void runErrand(Callable<T> errand, Consumer<T> onResult) {
    onErrand = true;
    link().setReading(false);
    Errands.run(
        loop,
        errand,
        result -> {
          if (step != Step.OVER) {
            onErrand = false;
            onResult.accept(result);
            link().setReading(true);
            advance();
          }
        },
        this::fail);
  }

  void fail(Throwable failure) {
    if (step != Step.OVER) {
      close();
      onEnd.accept(failure);
    }
  }

  void close() {
    step = Step.OVER;
    if (link != null) {
      link.close(false);
    }
  }

  /** Leaves a server that let it in, but is of the wrong kind. */
  void leave() {
    Frontend.terminate(out);
    try {
      link().write(out);
    } catch (IOException gone) {
      // It is being left anyway.
    }
    close();
  }

  Link link() {
    return Objects.requireNonNull(link);
  }

  /**
   * Whether it is waiting for the client's own password or certificates, and not for the server.
   */
  boolean isOnErrand() {
    return onErrand;
  }

  boolean usedTls() {
    return engines != null;
  }

  Endpoint endpoint() {
    return new Endpoint(host, address, engines, settings.tls().direct());
  }

  /** The quickest answer of the login, which is a round trip and then some. */
  long roundTripNanos() {
    return roundTripNanos;
  }

  @Nullable String passwordOrigin() {
    return login == null ? null : login.passwordOrigin();
  }
}
