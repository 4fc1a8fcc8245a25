package dev.penstock.internal.net;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Durations;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.auth.ScramKeys;
import dev.penstock.internal.wire.ProtocolViolation;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Tries hosts and their addresses in turn, as libpq does, until a server of the right kind lets the
 * client in. One that refuses the login or fails TLS ends the search.
 */
final class Connector {
  private record Candidate(Host host, HostKind kind) {}

  private final ArrayDeque<Candidate> hosts = new ArrayDeque<>();
  private final ArrayDeque<SocketAddress> addresses = new ArrayDeque<>();
  private final Set<String> reasons = new LinkedHashSet<>();
  private final EventLoop loop;
  private final ConnectionSettings settings;
  private final Backend backend;
  private final ScramKeys keys;
  private final BiConsumer<ConnectAttempt, HostKind> onOpen;
  private final Consumer<PenstockException> onFailure;
  private @Nullable Candidate current;
  private @Nullable ConnectAttempt attempt;
  private EventLoop.@Nullable Timer deadline;

  /** Why the first try at this address failed, while the second is under way. */
  private @Nullable PenstockException beforeFallback;

  private @Nullable Throwable lastCause;
  private boolean closed;

  Connector(
      EventLoop loop,
      ConnectionSettings settings,
      Backend backend,
      ScramKeys keys,
      BiConsumer<ConnectAttempt, HostKind> onOpen,
      Consumer<PenstockException> onFailure) {
    this.loop = loop;
    this.settings = settings;
    this.backend = backend;
    this.keys = keys;
    this.onOpen = onOpen;
    this.onFailure = onFailure;
    List<Host> order = inOrder(settings.route().hosts());
    order.forEach(host -> hosts.add(new Candidate(host, settings.route().target())));
    if (settings.route().target() == HostKind.PREFER_STANDBY) {
      order.forEach(host -> hosts.add(new Candidate(host, HostKind.ANY)));
    }
  }

  private <T> List<T> inOrder(List<T> given) {
    List<T> order = new ArrayList<>(given);
    if (settings.route().shuffled()) {
      Collections.shuffle(order, ThreadLocalRandom.current());
    }
    return order;
  }

  /** Tries the next address, or the next host, or gives up. */
  void next() {
    cancelDeadline();
    beforeFallback = null;
    attempt = null;
    if (closed) {
      return;
    } else if (current != null && !addresses.isEmpty()) {
      Tls.Mode mode = current.host.isSocket() ? Tls.Mode.DISABLE : settings.tls().mode();
      startDeadline();
      dial(current.host, addresses.remove(), mode == Tls.Mode.PREFER || mode == Tls.Mode.REQUIRE);
    } else if (hosts.isEmpty()) {
      String message = "No server reached: " + String.join("; ", reasons) + ".";
      fail(Failures.of(Failures.CANNOT_CONNECT, message, null, lastCause));
    } else {
      lookUp(hosts.remove());
    }
  }

  @SuppressWarnings("ReferenceEquality") // an answer that comes too late is known by its candidate
  private void lookUp(Candidate candidate) {
    current = candidate;
    startDeadline();
    BlockingSteps.run(
        loop,
        candidate.host::resolve,
        found -> {
          if (current == candidate) {
            addresses.addAll(inOrder(found));
            next();
          }
        },
        failure -> {
          if (current == candidate) {
            passOver(
                failure instanceof UnknownHostException
                    ? "is an unknown host"
                    : "is no address (" + failure + ")",
                failure);
          }
        });
  }

  private void dial(Host host, SocketAddress address, boolean withTls) {
    attempt =
        new ConnectAttempt(
            loop, settings, backend, keys, host, address, withTls, this::onAttemptEnded);
    attempt.advance();
  }

  private void onAttemptEnded(@Nullable Throwable failure) {
    ConnectAttempt ended = Objects.requireNonNull(attempt);
    if (failure == null) {
      onLoggedIn(ended, Objects.requireNonNull(current).kind);
    } else if (Failures.hasState(failure, Failures.CANNOT_CONNECT_NOW)
        && (!hosts.isEmpty() || !addresses.isEmpty() || !reasons.isEmpty())) {
      passOver("says that " + failure.getMessage(), failure);
    } else if (failure instanceof PenstockException || failure instanceof SSLException) {
      onRefused(ended, failure);
    } else {
      passOver(describe(failure), failure);
    }
  }

  private void onLoggedIn(ConnectAttempt ended, HostKind kind) {
    String objection = kind.objection(backend);
    if (objection == null) {
      cancelDeadline();
      attempt = null;
      onOpen.accept(ended, kind);
    } else {
      ended.leave();
      passOver("is " + objection + ", but target_session_attrs=" + kind.optionValue(), null);
    }
  }

  private void onRefused(ConnectAttempt ended, Throwable failure) {
    PenstockException refusal =
        failure instanceof PenstockException login
            ? loginFailed(ended, login)
            : tlsFailed(ended, failure);
    boolean byRule =
        failure instanceof PenstockException reported
            && reported.getSeverity() != null
            && Failures.hasState(failure, Failures.LOGIN_REFUSED);
    boolean mayFallBack =
        switch (ended.host.isSocket() ? Tls.Mode.DISABLE : settings.tls().mode()) {
          case ALLOW -> !ended.wantsTls && byRule;
          case PREFER -> failure instanceof SSLException || (ended.usedTls() && byRule);
          default -> false;
        };
    if (beforeFallback == null && mayFallBack) {
      beforeFallback = refusal;
      dial(ended.host, ended.address, !ended.wantsTls);
    } else if (beforeFallback != null && byRule) {
      // All that the second try says is that pg_hba.conf has no line for it.
      PenstockException first = withEarlierHosts(beforeFallback);
      first.addSuppressed(refusal);
      fail(first);
    } else {
      fail(withEarlierHosts(refusal));
    }
  }

  private PenstockException withEarlierHosts(PenstockException refusal) {
    String message =
        refusal.getMessage()
            + (reasons.isEmpty() ? "" : " Before that, " + String.join("; ", reasons) + ".");
    return new PenstockException(
        message,
        refusal.getCause(),
        Objects.requireNonNull(refusal.getSqlState()),
        null,
        refusal.getFields(),
        false);
  }

  private PenstockException loginFailed(ConnectAttempt ended, PenstockException cause) {
    String state = Objects.requireNonNull(cause.getSqlState());
    String origin = state.startsWith("28") ? ended.passwordOrigin() : null;
    String message =
        "Login to %s/%s as \"%s\" failed: %s (%s).%s"
            .formatted(
                ended.host,
                settings.database(),
                settings.credentials().user(),
                cause.getMessage(),
                state,
                origin == null ? "" : " The password came from " + origin + ".");
    return new PenstockException(message, cause.getCause(), state, null, cause.getFields(), false);
  }

  private PenstockException tlsFailed(ConnectAttempt ended, Throwable failure) {
    String reason = String.valueOf(failure.getMessage()).replaceFirst("\\.$", "");
    String hint =
        settings.tls().direct() ? " sslnegotiation=direct needs PostgreSQL 17 or later." : "";
    return Failures.of(
        Failures.CANNOT_CONNECT,
        "TLS with %s failed: %s.%s".formatted(ended.host, reason, hint),
        null,
        failure);
  }

  private String describe(Throwable failure) {
    if (failure instanceof SocketTimeoutException
        && attempt != null
        && attempt.isInBlockingStep()) {
      return "was reached, but the password, the token or the TLS files were not ready within connect_timeout";
    } else if (failure instanceof SocketTimeoutException) {
      return "did not let the client in within connect_timeout, "
          + Durations.describe(settings.route().connectTimeout());
    } else if (failure instanceof ProtocolViolation) {
      return "sent " + failure.getMessage() + " (is it a PostgreSQL server?)";
    } else if (failure instanceof EOFException) {
      return "closed the connection";
    } else if (failure instanceof ConnectException
        && String.valueOf(failure.getMessage()).contains("refused")) {
      return "refused the connection";
    }
    return "failed (" + (failure instanceof IOException ? failure.getMessage() : failure) + ")";
  }

  private void passOver(String reason, @Nullable Throwable cause) {
    reasons.add(Objects.requireNonNull(current).host + " " + reason);
    lastCause = cause == null ? lastCause : cause;
    if (addresses.isEmpty()) {
      current = null;
    }
    next();
  }

  private void startDeadline() {
    Duration limit = settings.route().connectTimeout();
    if (!limit.isZero()) {
      deadline = loop.schedule(Durations.toNanos(limit), this::onTimeout);
    }
  }

  private void onTimeout() {
    SocketTimeoutException late = new SocketTimeoutException("connect_timeout has passed");
    if (attempt == null) {
      passOver("was not looked up within connect_timeout", late);
    } else {
      attempt.fail(late);
    }
  }

  private void cancelDeadline() {
    if (deadline != null) {
      deadline.cancel();
    }
  }

  private void fail(PenstockException failure) {
    close();
    onFailure.accept(failure);
  }

  void close() {
    closed = true;
    current = null;
    cancelDeadline();
    if (attempt != null) {
      attempt.close();
    }
  }
}
