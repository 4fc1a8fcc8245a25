package dev.penstock.internal.protocol;

import dev.penstock.internal.catalogue.CatalogueQuery;
import dev.penstock.internal.catalogue.TypeLookup;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.mapping.TypeProbe;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prepares a statement and learns its types before it runs, looking up those that the catalogue
 * lacks. Each step ends with a Flush, so all stays in the statement's own segment.
 */
final class Description {
  private enum Step {
    LOOK_UP_NAMES,
    PROBE,
    PARSE,
    PARSE_AGAIN,
    LOOK_UP_TYPES,
    LOOK_UP_LABELS,
    DONE;

    Step following() {
      return switch (this) {
        case LOOK_UP_NAMES -> PROBE;
        case PROBE -> PARSE;
        case PARSE -> PARSE_AGAIN;
        case PARSE_AGAIN -> LOOK_UP_TYPES;
        case LOOK_UP_TYPES -> LOOK_UP_LABELS;
        default -> DONE;
      };
    }
  }

  private final Backend backend;
  private final byte[] name;
  private final String sql;
  private final Parameters parameters;
  private final int[] declared;
  private Step next = Step.LOOK_UP_NAMES;
  private boolean waiting;
  private boolean fillsColumns;
  private @Nullable CatalogueQuery lookup;
  private int[] toDeclare = {};
  private int[] parameterOids = {};
  private Columns described = Columns.NONE;

  Description(Backend backend, byte[] name, String sql, Parameters parameters) {
    this(backend, name, sql, parameters, null);
  }

  /** An untyped NULL keeps its earlier type, so that a batch settles on one description. */
  Description(
      Backend backend, byte[] name, String sql, Parameters parameters, int @Nullable [] earlier) {
    declared = parameters.oids();
    for (int i = 0; earlier != null && i < Math.min(earlier.length, declared.length); i++) {
      declared[i] = declared[i] == 0 && parameters.isNull(i) ? earlier[i] : declared[i];
    }
    this.backend = backend;
    this.name = name;
    this.sql = sql;
    this.parameters = parameters;
  }

  /** Describes a query whose columns a COPY is to fill. */
  static Description ofCopyTarget(Backend backend, String sql) {
    Description target = new Description(backend, Exchange.UNNAMED, sql, new Parameters());
    target.fillsColumns = true;
    return target;
  }

  /** Declares these types, with 0 where the server is to infer one. */
  static Description withTypes(
      Backend backend, byte[] name, String sql, Parameters parameters, int[] types) {
    Description description = new Description(backend, name, sql, parameters);
    System.arraycopy(types, 0, description.declared, 0, types.length);
    return description;
  }

  /** Takes the steps that it can. True once all is known. */
  boolean write(WireBuffer out) {
    while (!waiting && next != Step.DONE) {
      if (next == Step.PROBE || next == Step.PARSE || next == Step.PARSE_AGAIN) {
        waiting = parse(out);
      } else {
        lookup = nextLookup();
        if (lookup != null) {
          backend.writeLookup(lookup, out);
          waiting = true;
        }
      }
      if (waiting) {
        Frontend.flush(out);
      }
      next = next.following();
    }
    return !waiting;
  }

  /** Returns false if this step has nothing to parse. */
  private boolean parse(WireBuffer out) {
    TypeProbe probe = parameters.probe();
    if (next == Step.PROBE) {
      toDeclare = parameters.oids(backend.catalogue::oidOf);
      Arrays.setAll(toDeclare, i -> toDeclare[i] == 0 ? declared[i] : toDeclare[i]);
      if (probe != null) {
        describe(out, Exchange.UNNAMED, probe.sql());
      }
      return probe != null;
    } else if (next == Step.PARSE_AGAIN) {
      if (!parameters.declareOwnTypes(toDeclare, parameterOids, backend.catalogue::oidOf)) {
        return false;
      }
      Frontend.closeStatement(out, name);
    } else if (probe != null) {
      probe.declare(toDeclare, parameterOids);
    }
    describe(out, name, sql);
    return true;
  }

  private void describe(WireBuffer out, byte[] statement, String text) {
    Frontend.parse(out, statement, text, toDeclare);
    Frontend.describeStatement(out, statement);
  }

  private @Nullable CatalogueQuery nextLookup() {
    if (next == Step.LOOK_UP_LABELS) {
      return lookup instanceof TypeLookup types && oidsToEncode().length > 0
          ? types.currentLabels()
          : null;
    }
    List<String> names = next == Step.LOOK_UP_NAMES ? parameters.typeNames() : List.of();
    return backend.catalogue.lookUp(described, oidsToEncode(), names);
  }

  private int[] oidsToEncode() {
    if (fillsColumns) {
      return described.oids();
    }
    return parameters.isDeferred() ? parameterOids : new int[0];
  }

  /** Acts on a reply to what it wrote. Returns false for a message that is not its business. */
  boolean receive(MessageReader in) {
    switch (in.type()) {
      case 't' -> parameterOids = readParameterOids(in);
      case 'T', 'n' -> {
        described = in.type() == 'T' ? Columns.read(in) : Columns.NONE;
        waiting = false;
      }
      case 'D' -> lookup(in).onRow(in);
      case 'C' -> {
        lookup(in).finish();
        waiting = false;
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private CatalogueQuery lookup(MessageReader in) {
    if (lookup == null) {
      throw in.unexpected();
    }
    return lookup;
  }

  /** Reads a ParameterDescription. */
  static int[] readParameterOids(MessageReader in) {
    int[] oids = new int[in.uint16()];
    for (int i = 0; i < oids.length; i++) {
      oids[i] = in.int32();
    }
    return oids;
  }

  /** The types that the client chose, and 0 where the server did. */
  int[] declaredTypes() {
    return declared;
  }

  int[] parameterOids() {
    return parameterOids;
  }

  PgType[] parameterTypes() {
    return Arrays.stream(parameterOids).mapToObj(backend.catalogue::type).toArray(PgType[]::new);
  }

  /** The result's columns, in the formats to ask for. */
  Columns columns() {
    return backend.catalogue.resolve(described).inBestFormats();
  }
}
