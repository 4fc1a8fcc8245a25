package dev.penstock.changes.internal;

import dev.penstock.changes.Change;
import dev.penstock.changes.Table;
import dev.penstock.internal.mapping.Columns;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the streaming replication protocol, and version 1 of pgoutput's inside it, as transactions.
 * In that version the server sends a transaction whole, and only after it has committed.
 */
final class PgOutput {
  /** Where the messages come from, and who hears what they say of the stream itself. */
  interface Wire {
    /** Waits for the next CopyData. */
    Frame next();

    /** Every transaction that commits before this offset has been returned and read. */
    void onScanned(long lsn);

    void onReplyRequested();
  }

  private final Wire wire;
  private final History history;
  private final Function<List<Attribute>, Columns> types;
  private final Map<Integer, Relation> relations = new HashMap<>();
  private final Map<Integer, String> baseTypes = new HashMap<>();

  PgOutput(Wire wire, History history, Function<List<Attribute>, Columns> types) {
    this.wire = wire;
    this.history = history;
    this.types = types;
  }

  /** Waits for a transaction that has changes. The one before must have been read to its end. */
  Incoming nextTransaction() {
    while (true) {
      Frame in = wire.next();
      char kind = in.int8();
      if (kind != 'w') {
        wire.onScanned(keepalive(kind, in));
        continue;
      }
      in.skip(2 * Long.BYTES);
      Instant sent = in.timestamp();
      Incoming transaction =
          switch (in.int8()) {
            case 'B' -> begin(in);
            case 'M' -> loneMessage(in, sent);
            default -> throw Errors.malformed("a change outside any transaction");
          };
      if (transaction.hasNext()) {
        return transaction;
      }
      wire.onScanned(transaction.endLsn);
    }
  }

  /** Returns how far the server has read its log. */
  private long keepalive(char kind, Frame in) {
    if (kind != 'k') {
      throw Errors.malformed("a message of an unknown kind");
    }
    long scanned = in.int64();
    in.skip(Long.BYTES);
    if (in.int8() != 0) {
      wire.onReplyRequested();
    }
    in.expectEnd();
    return scanned;
  }

  /**
   * Begin tells where the commit record starts. A stream skips the commits that start before its
   * own start, so one byte further is a position that is known at once and leaves this transaction
   * out.
   */
  private Incoming begin(Frame in) {
    long commitLsn = in.int64();
    Instant commitTime = in.timestamp();
    in.skip(Integer.BYTES); // the transaction's ID
    in.expectEnd();
    return new Incoming(history.at(commitLsn + 1), commitTime) {
      @Override
      @Nullable Change read() {
        return nextChange(this);
      }
    };
  }

  /** The offset of such a message is that of its record's end. */
  private Incoming loneMessage(Frame in, Instant sent) {
    if (in.int8() != 0) {
      throw Errors.malformed("a transactional message outside any transaction");
    }
    long lsn = in.int64();
    Iterator<Change> only = List.of(message(in, false)).iterator();
    in.expectEnd();
    return new Incoming(history.at(lsn), sent) {
      @Override
      @Nullable Change read() {
        return only.hasNext() ? only.next() : null;
      }
    };
  }

  private @Nullable Change nextChange(Incoming transaction) {
    while (true) {
      Frame in = wire.next();
      char kind = in.int8();
      if (kind != 'w') {
        keepalive(kind, in);
        continue;
      }
      in.skip(3 * Long.BYTES);
      transaction.bytes += in.remaining();
      char type = in.int8();
      Change change = null;
      switch (type) {
        case 'I' -> change = relation(in).insert(in);
        case 'U' -> change = relation(in).update(in);
        case 'D' -> change = relation(in).delete(in);
        case 'T' -> change = truncate(in);
        case 'M' -> {
          in.skip(1 + Long.BYTES);
          change = message(in, true);
        }
        case 'R' -> onRelation(in);
        case 'Y' -> baseTypes.put(in.int32(), schema(in) + "." + in.cstring());
        case 'O' -> in.skip(in.remaining()); // where a replicated transaction came from
        case 'C' -> onCommit(in, transaction);
        default -> throw Errors.malformed("a change of an unknown kind");
      }
      in.expectEnd();
      if (change != null || type == 'C') {
        return change;
      }
    }
  }

  private static void onCommit(Frame in, Incoming transaction) {
    in.skip(1);
    if (in.int64() + 1 != transaction.position.lsn()) {
      throw Errors.malformed("a commit of another transaction than the one that began");
    }
    transaction.endLsn = in.int64();
    in.skip(Long.BYTES);
  }

  private static Change message(Frame in, boolean isTransactional) {
    return new Change.Message(in.cstring(), in.bytes(in.int32()), isTransactional);
  }

  private Change truncate(Frame in) {
    int count = in.int32();
    in.skip(1); // CASCADE and RESTART IDENTITY
    List<Table> tables = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      tables.add(relation(in).table());
    }
    return new Change.Truncate(tables);
  }

  private Relation relation(Frame in) {
    Relation relation = relations.get(in.int32());
    if (relation == null) {
      throw Errors.malformed("a change to a table that was not described");
    }
    return relation;
  }

  /** It comes before a table's first change, and again whenever its columns may have changed. */
  private void onRelation(Frame in) {
    int oid = in.int32();
    Table table = new Table(schema(in), in.cstring());
    in.skip(1); // the kind of replica identity
    List<Attribute> attributes = new ArrayList<>();
    for (int left = in.uint16(); left > 0; left--) {
      boolean isKey = (in.int8() & 1) != 0;
      String name = in.cstring();
      int type = in.int32();
      attributes.add(new Attribute(name, isKey, type, in.int32(), baseTypes.get(type)));
    }
    relations.put(oid, new Relation(table, attributes, types.apply(attributes)));
  }

  private static String schema(Frame in) {
    String name = in.cstring();
    return name.isEmpty() ? "pg_catalog" : name;
  }
}
