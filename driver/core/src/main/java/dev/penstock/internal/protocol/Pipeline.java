package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.Columns;
import dev.penstock.internal.protocol.Request.Scope;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.ArrayDeque;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The requests in flight on one connection: requests and bytes in, bytes and outcomes out.
 *
 * <p>Replies belong to the oldest exchange. Each exchange ends with a Sync and is settled at its
 * ReadyForQuery, since an implicit commit can still fail after CommandComplete. The exception is a
 * transaction whose BEGIN is unanswered. A Sync would let its statements run even if BEGIN failed,
 * so they end with a Flush and share one open segment.
 */
public final class Pipeline {
  /** No more is encoded while this many bytes wait for the socket. */
  static final int HIGH_WATER = 64 << 10;

  private final ArrayDeque<Exchange> inFlight = new ArrayDeque<>();
  private final WireBuffer out;
  private final Backend backend;

  /** The newest exchange, while it has more to write. */
  private @Nullable Exchange writer;

  private @Nullable Exchange unansweredBegin;

  /** The server's last error, until the ReadyForQuery that ends its segment. */
  private @Nullable Map<Character, String> error;

  private int syncsInFlight;
  private boolean segmentOpen;
  private boolean fenced;
  private boolean mayBeInTransaction;

  public Pipeline(WireBuffer out, int statementCacheSize) {
    this.out = out;
    this.backend = new Backend(statementCacheSize);
  }

  public Backend backend() {
    return backend;
  }

  /** Whether {@link #send} may be called. A BEGIN can always be followed by one more request. */
  public boolean isReady() {
    return writer == null && !fenced && error == null && out.size() < HIGH_WATER;
  }

  public int inFlight() {
    return inFlight.size();
  }

  public boolean isBusy() {
    return !inFlight.stream().allMatch(Pipeline::isPlumbing);
  }

  /** False only when no transaction block is open, and nothing in flight could open one. */
  public boolean mayBeInTransaction() {
    return mayBeInTransaction;
  }

  /** Encodes a request. It never settles during this call. */
  public void send(Request request) {
    if (request.scope() != Scope.TRANSACTION) {
      unansweredBegin = null;
      closeSegment();
    }
    if (!segmentOpen) {
      backend.statements.writeCloses(out);
    }
    Exchange exchange = exchangeFor(request);
    if (request.scope() == Scope.BEGIN) {
      unansweredBegin = exchange;
    }
    if (!exchange.isQuery()) {
      mayBeInTransaction = true;
      backend.onUtility(request.sql());
    }
    fenced = exchange.isFence();
    start(exchange);
  }

  private Exchange exchangeFor(Request request) {
    return switch (request.form()) {
      case BATCH -> new BatchExchange(request);
      case SCRIPT -> {
        boolean joinsSegment = segmentOpen;
        yield new ScriptExchange(request, () -> joinsSegment && inFlight.size() > 1);
      }
      case STATEMENT -> {
        StatementExchange statement = new StatementExchange(request, backend);
        yield request.timeoutMillis() > 0 && statement.isQuery()
            ? new TimedExchange(statement, backend, mayBeInTransaction)
            : statement;
      }
    };
  }

  private void start(Exchange exchange) {
    if (writer != null) {
      throw new IllegalStateException("A request was sent in the middle of another");
    }
    inFlight.add(exchange);
    segmentOpen = true;
    writer = exchange;
    resumeWriting();
  }

  /** Goes on with a request that was waiting for room or for a reply. */
  public void resumeWriting() {
    Exchange exchange = writer;
    if (exchange == null || !exchange.write(out)) {
      return;
    }
    writer = null;
    if (unansweredBegin != null) {
      Frontend.flush(out);
      return;
    }
    if (!exchange.synced) {
      Frontend.sync(out);
      exchange.synced = true;
    }
    segmentOpen = false;
    syncsInFlight++;
  }

  /** Lets the server see that it is idle in a transaction, once there is nothing else to say. */
  public void closeIdleSegment() {
    if (inFlight.isEmpty()) {
      closeSegment();
    }
  }

  private void closeSegment() {
    if (segmentOpen) {
      unansweredBegin = null;
      start(new SyncExchange());
    }
  }

  /**
   * Acts on the open message. Returns false if it is a row that its request is not ready for.
   *
   * @throws RuntimeException if the connection cannot go on
   */
  public boolean receive(MessageReader in) {
    switch (in.type()) {
      case 'D' -> {
        return oldest(in).onRow(in);
      }
      case '2' -> oldest(in).onBindComplete();
      case 'C' -> onCommandComplete(oldest(in), backend.onCommandComplete(in));
      case 'I' -> onCommandComplete(oldest(in), CommandTag.EMPTY);
      case 'Z' -> onReadyForQuery(in);
      case 'T' -> oldest(in).onColumns(Columns.read(in));
      case 't' -> oldest(in).onParameterTypes(in);
      case 'n' -> oldest(in).onColumns(Columns.NONE);
      case 'E' -> onError(Failures.readFields(in));
      case 'G', 'H' -> oldest(in).onCopy(in.type() == 'G', out);
      case 'S' -> backend.onParameterStatus(in);
      case 'N' -> onNotice(in);
      // ParseComplete, CloseComplete, a notification, CopyData, CopyDone
      case '1', '3', 'A', 'd', 'c' -> {}
      default -> throw in.unexpected();
    }
    return true;
  }

  private Exchange oldest(MessageReader in) {
    Exchange exchange = inFlight.peek();
    if (exchange == null) {
      throw in.unexpected();
    }
    return exchange;
  }

  private void onCommandComplete(Exchange exchange, CommandTag tag) {
    exchange.onCommandComplete(tag);
    if (!exchange.synced && exchange != writer && exchange.isAnswered()) {
      inFlight.remove();
      if (exchange == unansweredBegin) {
        unansweredBegin = null;
      }
      exchange.request.onSuccess();
    }
  }

  private void onNotice(MessageReader in) {
    Exchange exchange = inFlight.peek();
    if (exchange != null) {
      exchange.request.onNotice(Failures.readFields(in).getOrDefault('M', ""));
    }
  }

  private void onError(Map<Character, String> fields) {
    Exchange exchange = inFlight.peek();
    String severity = fields.getOrDefault('V', fields.get('S'));
    if (exchange == null || "FATAL".equals(severity) || "PANIC".equals(severity)) {
      throw Failures.fromServer(fields, null, "");
    }
    error = fields;
    exchange.onError(fields);
    if (syncsInFlight == 0) {
      // The server now ignores all until a Sync, so whatever was being written ends here.
      writer = null;
      closeSegment();
    }
  }

  private void onReadyForQuery(MessageReader in) {
    Exchange exchange = oldest(in);
    if (syncsInFlight == 0 || (error == null && !(exchange.synced && exchange.isAnswered()))) {
      throw in.unexpected();
    }
    backend.onReadyForQuery(in);
    Map<Character, String> cause = error;
    error = null;
    syncsInFlight--;
    retireOldest();
    if (exchange.failure == null) {
      exchange.request.onSuccess();
    } else if (exchange.isStale()
        && !exchange.overdue
        && inFlight.isEmpty()
        && !mayBeInTransaction) {
      // It did not run, and nothing has overtaken it.
      send(exchange.request);
    } else {
      exchange.request.onFailure(exchange.failure);
    }
    while (cause != null && !exchange.synced) {
      exchange = retireOldest();
      exchange.onDropped(Failures.fromServer(cause, exchange.request.sql(), ""));
    }
  }

  private Exchange retireOldest() {
    Exchange exchange = inFlight.remove();
    if (inFlight.isEmpty()) {
      fenced = false;
      mayBeInTransaction = backend.inTransaction();
    }
    return exchange;
  }

  /** The oldest request that somebody is waiting for. */
  public @Nullable Request running() {
    Exchange exchange = oldestAwaited();
    return exchange == null ? null : exchange.request;
  }

  private @Nullable Exchange oldestAwaited() {
    for (Exchange exchange : inFlight) {
      if (!exchange.overdue && !isPlumbing(exchange)) {
        return exchange;
      }
    }
    return null;
  }

  private static boolean isPlumbing(Exchange exchange) {
    return exchange instanceof SyncExchange || exchange.request.scope() == Scope.BEGIN;
  }

  /** Whether a cancel request could hit nothing but this one. */
  public boolean isAlone(Request request) {
    return inFlight.stream().allMatch(other -> other.request == request || isPlumbing(other))
        && inFlight.stream().anyMatch(other -> other.request == request);
  }

  /** Whether the running request has a timeout that only a cancel request can enforce. */
  public boolean runningNeedsCancel() {
    Exchange exchange = oldestAwaited();
    return exchange != null && exchange.isFence();
  }

  /** Stops sending a batch, which then rolls back. */
  public void interrupt(Request request) {
    if (writer instanceof BatchExchange && writer.request == request) {
      String message = "The batch was stopped before all of it was sent.";
      writer.fail(Failures.of(Failures.CANCELLED, message, request.sql(), null));
    }
  }

  /** Stops waiting for the running request. Its replies are still read when they come. */
  public void giveUpOnRunning() {
    Exchange exchange = oldestAwaited();
    if (exchange != null) {
      exchange.overdue = true;
      exchange.request.onOverdue();
    }
  }

  /** Fails all that is in flight, any of which may have run. */
  public void failAll(PenstockException loss) {
    writer = null;
    for (Exchange exchange = inFlight.poll(); exchange != null; exchange = inFlight.poll()) {
      exchange.request.onFailure(Failures.asUncertain(loss, exchange.request.sql()));
    }
  }
}
