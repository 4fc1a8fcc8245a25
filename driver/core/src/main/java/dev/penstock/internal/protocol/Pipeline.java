package dev.penstock.internal.protocol;

import dev.penstock.api.Notification;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.protocol.Request.Scope;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Map;
import java.util.function.Consumer;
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

  private final InFlight inFlight = new InFlight();
  private final WireBuffer out;
  private final Backend backend;
  private final Exchanges exchanges;
  private final @Nullable Pooler pooler;

  /** Whether each transaction waits for the one before. */
  private final boolean takesTurns;

  private final Consumer<Notification> onNotification;

  /** The newest exchange, while it has more to write. */
  private @Nullable Exchange writer;

  private @Nullable Exchange unansweredBegin;

  /** A request that needs a quiet line, while a result ahead of it could still start a detour. */
  private @Nullable Request parked;

  private @Nullable Detour detour;

  /** The server's last error, until the ReadyForQuery that ends its segment. */
  private @Nullable Map<Character, String> error;

  private int syncsInFlight;
  private boolean segmentOpen;

  /** Whether a Flush is due before the socket is written. What follows a BEGIN brings its own. */
  private boolean flushOwed;

  private boolean fenced;
  private boolean mayBeInTransaction;

  public Pipeline(
      WireBuffer out,
      int statementCacheSize,
      TypeSettings types,
      SchemaVersion schema,
      @Nullable Pooler pooler,
      boolean takesTurns,
      Consumer<Notification> onNotification) {
    this.pooler = pooler;
    this.takesTurns = takesTurns;
    this.out = out;
    this.backend = new Backend(statementCacheSize, types, schema, pooler);
    exchanges = new Exchanges(backend, inFlight, pooler);
    this.onNotification = onNotification;
  }

  public Backend backend() {
    return backend;
  }

  /** Whether {@link #send} may be called. A BEGIN can always be followed by one more request. */
  public boolean isReady() {
    return parked == null && takesRequests() && out.size() < HIGH_WATER;
  }

  private boolean takesRequests() {
    return writer == null && !fenced && error == null && detour == null;
  }

  /** Whether the next move is the server's. */
  public boolean awaitsServer() {
    return !inFlight.isEmpty()
        && !(writer instanceof CopyInExchange copy && copy.isCopying() && out.size() == 0);
  }

  public InFlight inFlight() {
    return inFlight;
  }

  public boolean isBusy() {
    return parked != null || inFlight.isBusy();
  }

  /** Whether a cancel request could hit nothing but this one. */
  public boolean isAlone(Request request) {
    return parked == null && inFlight.isAlone(request);
  }

  /** False only when no transaction block is open, and nothing in flight could open one. */
  public boolean mayBeInTransaction() {
    return mayBeInTransaction;
  }

  /** Encodes a request. It never settles during this call. */
  public void send(Request request) {
    if (request.scope() != Scope.TRANSACTION && !endsQuietTransaction(request)) {
      unansweredBegin = null;
      closeSegment();
    }
    backend.invalidator.checkSchemaVersion();
    if (!segmentOpen) {
      backend.statements.writeCloses(out);
    }
    parked = request; // if making its exchange throws, failAll finds it there
    Exchange raise = mayBeInTransaction ? null : backend.numbers.betweenTransactions();
    if (raise != null) {
      start(raise);
    }
    Exchange localRaise = backend.numbers.preludeTo(request);
    Exchange exchange =
        exchanges.of(request, segmentOpen || localRaise != null, mayBeInTransaction);
    boolean changesMoney = exchange.sql.has(Effect.CHANGES_MONEY_FORMAT);
    if ((exchange.needsQuietLine() || changesMoney) && inFlight.mayBringNewTypes()) {
      return;
    }
    parked = null;
    if (request.scope() == Scope.BEGIN) {
      unansweredBegin = exchange;
    }
    mayBeInTransaction |= !exchange.isQuery();
    backend.onSent(exchange.sql);
    Exchange prelude = exchanges.preludeTo(request);
    if (prelude != null) {
      start(prelude);
    }
    if (localRaise != null) {
      start(localRaise);
    }
    // Behind a pooler it must be known whether a transaction is open, which only a query cannot
    // change.
    boolean holdsPooler =
        pooler != null && request.scope() == Scope.ALONE && (takesTurns || !exchange.isQuery());
    fenced = exchange.isFence() || holdsPooler;
    start(exchange);
    if (backend.numbers.onSent(exchange.sql)) {
      backend.statements.evictGuarded();
    }
  }

  /**
   * With all before it answered, a COMMIT can share their segment, and saves the server a write.
   */
  private boolean endsQuietTransaction(Request request) {
    return segmentOpen
        && inFlight.isEmpty()
        && pooler == null
        && request.form() == Request.Form.STATEMENT
        && request.scanned().controlsTransaction();
  }

  private void start(Exchange exchange) {
    if (writer != null) {
      throw new IllegalStateException("A request was sent in the middle of another");
    }
    inFlight.add(exchange);
    segmentOpen = true;
    writer = exchange;
    write();
  }

  /** Goes on with a request that was waiting for room or for a reply. */
  public void resumeWriting() {
    write();
    if (detour != null && writer == null) {
      closeSegment();
      detour.write(out, syncsInFlight, takesTurns);
    }
    Request waiting = parked;
    if (waiting != null && takesRequests() && !inFlight.mayBringNewTypes()) {
      send(waiting);
    }
  }

  private void write() {
    Exchange exchange = writer;
    if (exchange == null || !exchange.write(out)) {
      return;
    }
    writer = null;
    flushOwed =
        exchange == unansweredBegin
            || exchange instanceof SettingsExchange
            || (exchange instanceof FloatDigitsExchange raise && raise.isLocal);
    if (flushOwed) {
      return;
    } else if (unansweredBegin != null) {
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

  /** To be called when there is nothing else to say, before the socket is written. */
  public void finishWriting() {
    if (inFlight.isEmpty()) {
      closeSegment(); // so that the server sees that it is idle in a transaction
    } else if (flushOwed) {
      flushOwed = false;
      Frontend.flush(out);
    }
  }

  private void closeSegment() {
    if (segmentOpen) {
      unansweredBegin = null;
      start(new SyncExchange());
    }
  }

  /** Where the next message is: among those that a detour has let go of, or else the socket's. */
  public MessageReader source(MessageReader socket) {
    if (detour == null) {
      return socket;
    } else if (detour.isHolding()) {
      resumeWriting();
    }
    if (detour.isOver()) {
      detour = null;
      return socket;
    }
    return detour.isHolding() || detour.held.size() == 0 ? socket : detour.held;
  }

  /**
   * Acts on the open message. Returns false if it is a row that its request is not ready for.
   *
   * @throws RuntimeException if the connection cannot go on
   */
  public boolean receive(MessageReader in) {
    if (detour != null && in != detour.held && detour.take(in)) {
      return true;
    }
    Description description =
        writer != null && writer == inFlight.peek() ? writer.describing() : null;
    if (description != null && description.receive(in)) {
      return true;
    }
    switch (in.type()) {
      case 'D' -> {
        return inFlight.oldest(in).onRow(in);
      }
      case 'd' -> {
        return inFlight.oldest(in).onCopyData(in);
      }
      case '2' -> inFlight.oldest(in).onBindComplete();
      case 'C' -> onCommandComplete(inFlight.oldest(in), backend.onCommandComplete(in));
      case 'I' -> onCommandComplete(inFlight.oldest(in), CommandTag.EMPTY);
      case 's' -> onCommandComplete(inFlight.oldest(in), CommandTag.SUSPENDED);
      case 'Z' -> onReadyForQuery(in);
      case 'T' -> onRowDescription(inFlight.oldest(in), in);
      case 't' -> inFlight.oldest(in).onParameterTypes(in);
      case 'n' -> inFlight.oldest(in).onColumns(Columns.NONE);
      case 'E' -> onError(Failures.readFields(in));
      case 'G', 'H' -> inFlight.oldest(in).onCopy(in.type() == 'G', out);
      case 'S' -> backend.onParameterStatus(in);
      case 'N' -> onNotice(in);
      case 'A' -> onNotification(in);
      // ParseComplete, CloseComplete, CopyDone
      case '1', '3', 'c' -> {}
      default -> throw in.unexpected();
    }
    return true;
  }

  private void onRowDescription(Exchange exchange, MessageReader in) {
    Columns columns = Columns.read(in);
    boolean canDetour = detour == null && (writer == null || !writer.needsQuietLine());
    if (canDetour && backend.lookUp(columns) != null) {
      detour = new Detour(backend);
      detour.take(in);
    } else {
      exchange.onColumns(backend.catalogue.resolve(columns));
    }
  }

  private void onNotification(MessageReader in) {
    int processId = in.int32();
    onNotification.accept(new Notification(in.cstring(), in.cstring(), processId));
  }

  private void onCommandComplete(Exchange exchange, CommandTag tag) {
    backend.invalidator.onRun(exchange.sql);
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
      exchange.request.onNotice(Failures.readFields(in));
    }
  }

  private void onError(Map<Character, String> fields) {
    Exchange exchange = inFlight.peek();
    String severity = fields.getOrDefault('V', fields.get('S'));
    if (exchange == null || "FATAL".equals(severity) || "PANIC".equals(severity)) {
      throw Failures.fromServer(fields, null, "");
    }
    if (pooler != null) {
      pooler.explain(fields);
    }
    error = fields;
    backend.onError(fields);
    backend.invalidator.onRun(exchange.sql);
    exchange.onError(fields);
    if (syncsInFlight == 0) {
      // The server now ignores all until a Sync, so whatever was being written ends here.
      writer = null;
      closeSegment();
    }
  }

  private void onReadyForQuery(MessageReader in) {
    Exchange exchange = inFlight.oldest(in);
    if (syncsInFlight == 0 || (error == null && !(exchange.synced && exchange.isAnswered()))) {
      throw in.unexpected();
    }
    backend.onReadyForQuery(in);
    if (!backend.inTransaction() || exchange.sql.has(Effect.ENDS_TRANSACTION)) {
      backend.invalidator.onPossibleCommit(backend.inTransaction());
    }
    Map<Character, String> cause = error;
    error = null;
    syncsInFlight--;
    retireOldest();
    Exchange cleanUp = exchange.cleanUp();
    if (cleanUp != null) {
      fenced = true;
      start(cleanUp);
    } else if (exchange.failure == null) {
      exchange.request.onSuccess();
    } else if (exchange.isStale()
        && !exchange.overdue
        && inFlight.isEmpty()
        && parked == null
        && !mayBeInTransaction) {
      // It did not run, and nothing has overtaken it.
      send(exchange.request);
    } else if (exchange.isStale()) {
      exchange.request.onStale(exchange.failure);
    } else {
      exchange.request.onFailure(exchange.failure);
    }
    boolean beginFailed = exchange.request.scope() == Scope.BEGIN;
    while (cause != null && !exchange.synced) {
      exchange = retireOldest();
      exchange.onDropped(Failures.fromServer(cause, exchange.request.sql(), ""));
    }
    Request waiting = parked;
    if (cause != null && beginFailed && waiting != null && waiting.scope() == Scope.TRANSACTION) {
      parked = null;
      waiting.onDropped(Failures.fromServer(cause, waiting.sql(), ""));
    }
  }

  private Exchange retireOldest() {
    Exchange exchange = inFlight.remove();
    if (inFlight.isEmpty()) {
      fenced = false;
      mayBeInTransaction = backend.inTransaction();
      if (!mayBeInTransaction) {
        backend.invalidator.onIdle();
      }
    }
    return exchange;
  }

  /** Stops sending a batch or a COPY, which then rolls back. */
  public void interrupt(Request request) {
    if (writer != null && writer.request == request) {
      String message = "It was stopped before all of it was sent.";
      writer.interrupt(Failures.of(Failures.CANCELLED, message, request.sql(), null));
    }
  }

  /** Fails all that is in flight, any of which may have run. */
  public void failAll(PenstockException loss) {
    writer = null;
    while (!inFlight.isEmpty()) {
      Exchange exchange = inFlight.remove();
      backend.invalidator.onRun(exchange.sql);
      backend.invalidator.onPossibleCommit(true);
      exchange.request.onFailure(Failures.asUncertain(loss, exchange.request.sql()));
    }
    Request unsent = parked;
    parked = null;
    if (unsent != null) {
      unsent.onFailure(Failures.asCertain(loss, unsent.sql()));
    }
  }
}
