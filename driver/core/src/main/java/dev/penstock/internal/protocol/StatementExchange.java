package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.Columns;
import dev.penstock.internal.codec.Parameters;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One execution of one statement. A new statement is parsed, described and run in one flight, with
 * results in text. A cached one needs only Bind and Execute, and its results come in binary.
 */
final class StatementExchange extends Exchange {
  private enum Step {
    PARSE,
    DESCRIBED,
    EXECUTE,
    COPIED
  }

  private final Backend backend;
  private final Parameters parameters;
  private final StatementKind kind;
  private final boolean cached;
  private StatementCache.@Nullable Entry entry;
  private @Nullable Columns columns;
  private Step step;
  private boolean bound;
  private boolean answered;
  private boolean stale;

  StatementExchange(Request request, Backend backend) {
    super(request);
    this.backend = backend;
    parameters = request.parameters(0);
    entry = backend.statements.find(request.sql(), parameters);
    cached = entry != null;
    columns = entry == null ? null : entry.columns;
    kind = cached ? StatementKind.QUERY : StatementKind.of(request.sql());
    step = cached ? Step.EXECUTE : Step.PARSE;
  }

  @Override
  boolean write(WireBuffer out) {
    if (step == Step.PARSE) {
      parse(out);
    }
    if (step == Step.DESCRIBED && columns != null) {
      step = Step.EXECUTE;
    }
    if (step == Step.EXECUTE) {
      Frontend.bind(
          out, UNNAMED, name(), parameters, columns == null ? ALL_TEXT : columns.formats());
      Frontend.execute(out, UNNAMED);
      if (kind != StatementKind.COPY) {
        return true;
      }
      // A COPY from the client would swallow a Sync, or answer it twice if it failed early.
      Frontend.flush(out);
      step = Step.COPIED;
    }
    if (answered && failure != null) {
      forceServerError(out);
    }
    return answered;
  }

  private void parse(WireBuffer out) {
    if (kind == StatementKind.QUERY) {
      entry = backend.statements.add(request.sql(), parameters);
    } else if (kind == StatementKind.INVALIDATION) {
      backend.statements.evictAll();
    }
    Frontend.parse(out, name(), request.sql(), parameters.oids());
    Frontend.describeStatement(out, name());
    if (backend.hasIsoDates() || request.scope() == Request.Scope.BEGIN) {
      step = Step.EXECUTE;
    } else {
      // Other date styles are ambiguous, so pay a round trip to have the results in binary.
      Frontend.flush(out);
      step = Step.DESCRIBED;
    }
  }

  private byte[] name() {
    return entry == null ? UNNAMED : entry.name;
  }

  @Override
  boolean isAnswered() {
    return answered;
  }

  @Override
  boolean isQuery() {
    return kind == StatementKind.QUERY;
  }

  @Override
  boolean isFence() {
    return kind == StatementKind.FORMAT_SETTING || super.isFence();
  }

  @Override
  boolean isStale() {
    return stale;
  }

  @Override
  void onParameterTypes(MessageReader in) {
    if (entry != null) {
      entry.onParameterTypes(in);
    }
  }

  @Override
  void onColumns(Columns described) {
    Columns best = entry != null || step == Step.DESCRIBED ? described.inBestFormats() : described;
    columns = step == Step.DESCRIBED ? best : described;
    if (entry != null) {
      entry.columns = best;
    }
  }

  @Override
  void onBindComplete() {
    bound = true;
    if (columns != null) {
      request.onColumns(columns);
    }
  }

  @Override
  boolean onRow(MessageReader in) {
    return deliverRow(columns, in);
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    answered = true;
    request.onCommandComplete(tag);
  }

  @Override
  void onError(Map<Character, String> fields) {
    super.onError(fields);
    String state = fields.getOrDefault('C', "");
    stale = cached && !bound && entry != null && suggestsStale(state, entry.types);
    if (stale && state.equals(Failures.NO_SUCH_STATEMENT)) {
      backend.statements.evictConfirmed();
    }
    if (entry != null && (stale || entry.columns == null)) {
      backend.statements.evict(entry);
    }
  }

  /** DDL can change a statement's columns (0A000), or outdate the types inferred for it. */
  private static boolean suggestsStale(String state, int[] types) {
    return state.equals(Failures.NOT_SUPPORTED)
        || state.equals(Failures.NO_SUCH_STATEMENT)
        || (state.startsWith("42") && Arrays.stream(types).anyMatch(type -> type == 0));
  }

  @Override
  void onDropped(PenstockException cause) {
    forgetUnconfirmed();
    super.onDropped(cause);
  }

  void forgetUnconfirmed() {
    if (entry != null && entry.columns == null) {
      backend.statements.evict(entry);
    }
  }
}
