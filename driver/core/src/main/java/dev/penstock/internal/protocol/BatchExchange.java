package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.ParameterAdvice;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.mapping.TypeInference;
import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Many executions of one statement in one Sync segment, encoded as the socket takes them. */
final class BatchExchange extends Exchange {
  private final Backend backend;
  private int @Nullable [] parsedTypes;
  private List<String> parsedNames = List.of();

  /** The element that is next, once it has been asked for. */
  private @Nullable Parameters next;

  private @Nullable Description description;
  private PgType @Nullable [] parameterTypes;
  private @Nullable Columns columns;
  private @Nullable Parameters first;
  private int written;
  private int answered;

  BatchExchange(Request request, Backend backend) {
    super(request, backend.read(request.scanned()));
    this.backend = backend;
  }

  @Override
  boolean write(WireBuffer out) {
    // A description is seen through, so that its replies are not taken for an element's.
    while (description != null || (failure == null && written < request.batchSize())) {
      try {
        if (out.size() >= Pipeline.HIGH_WATER || !writeElement(out)) {
          return false;
        }
      } catch (RuntimeException e) {
        if (description != null) {
          throw e; // its replies are due, and cannot be told from an element's
        }
        fail(e);
      }
    }
    if (failure != null) {
      forceServerError(out);
    }
    return true;
  }

  /** Returns false to wait for the server. */
  private boolean writeElement(WireBuffer out) {
    if (next == null) {
      next = parametersOf(written);
      if (answered < written && needsDescription(next)) {
        Frontend.flush(out);
      }
    }
    Parameters parameters = next;
    if (needsDescription(parameters)) {
      if (!describe(parameters, out)) {
        return false;
      }
    } else if (!isParsedFor(parameters)) {
      parsedTypes = parameters.oids();
      parameterTypes = null;
      Frontend.parse(out, UNNAMED, request.sql(), parsedTypes);
    }
    Frontend.bind(
        out,
        UNNAMED,
        UNNAMED,
        valuesOf(parameters),
        columns == null ? ALL_TEXT : columns.formats());
    Frontend.execute(out, UNNAMED, 0);
    next = null;
    written++;
    return true;
  }

  private Parameters parametersOf(int element) {
    try {
      Parameters parameters = TypeInference.apply(sql, request.parameters(element));
      first = element == 0 ? parameters : first;
      PenstockException spare = spareArgument(parameters);
      if (spare != null) {
        throw spare;
      }
      return parameters;
    } catch (ClassCastException e) {
      throw inElement(e, element);
    }
  }

  private boolean isParsedFor(Parameters parameters) {
    return parsedTypes != null && parameters.suits(parsedTypes);
  }

  private boolean needsDescription(Parameters parameters) {
    if (!parameters.isDeferred()) {
      return request.describesFirst() && !isParsedFor(parameters);
    }
    return !isParsedFor(parameters)
        || parameterTypes == null
        || !parsedNames.containsAll(parameters.typeNames());
  }

  private boolean describe(Parameters parameters, WireBuffer out) {
    if (answered < written) {
      return false;
    } else if (description == null) {
      description = new Description(backend, UNNAMED, request.sql(), parameters, parsedTypes);
    }
    Description described = description;
    if (!described.write(out)) {
      return false;
    }
    description = null;
    parsedTypes = described.declaredTypes();
    parsedNames = parameters.typeNames();
    parameterTypes = parameters.isDeferred() ? described.parameterTypes() : null;
    columns = described.columns();
    request.onColumns(columns);
    if (described.parameterOids().length > parameters.count()) {
      throw backend.tooFewParameters(described.parameterOids(), parameters.count(), request.sql());
    }
    return true;
  }

  private Frontend.Values valuesOf(Parameters parameters) {
    try {
      return parameters.isDeferred() && parameterTypes != null
          ? bind(parameters, parameterTypes)
          : parameters;
    } catch (ClassCastException e) {
      throw inElement(e, written);
    }
  }

  private static ClassCastException inElement(ClassCastException failure, int element) {
    ClassCastException named =
        new ClassCastException(failure.getMessage() + " (batch element " + element + ")");
    named.initCause(failure.getCause());
    return named;
  }

  @Override
  boolean isAnswered() {
    return answered == request.batchSize();
  }

  @Override
  boolean mustAvoidTypeLookup() {
    return request.describesFirst() || TypeInference.mayDefer(sql);
  }

  @Override
  @Nullable Description describing() {
    return description;
  }

  @Override
  boolean onRow(MessageReader in) {
    return columns == null || deliverRow(columns, in);
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    answered++;
    request.onCommandComplete(tag);
  }

  @Override
  boolean mayHaveLeftWork(Map<Character, String> error) {
    return sql.has(Effect.ESCAPES_ROLLBACK); // none of it can commit: see AtomicBatchExchange
  }

  @Override
  String whereItFailed(Map<Character, String> fields) {
    String advice = first == null ? "" : ParameterAdvice.on(fields, sql, first);
    return isAnswered() ? "" : advice + " (batch element " + answered + ")";
  }

  @Override
  void interrupt(PenstockException cause) {
    fail(cause);
  }
}
