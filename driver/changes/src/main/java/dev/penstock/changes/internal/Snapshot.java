package dev.penstock.changes.internal;

import dev.penstock.changes.Change;
import dev.penstock.changes.ChangePosition;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.mapping.Columns;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The published rows as they were when a slot was made, read as one transaction. */
final class Snapshot extends Incoming {
  /** A snapshot sees no rows in a table that has been rewritten since it was taken. */
  private static final String REWRITTEN =
      """
      select from pg_class
      where oid in (select $1::text::oid union select relid from pg_partition_tree($1::text::oid))
        and relkind = 'r' and relfilenode <> pg_relation_filenode(oid)""";

  private final Link link;
  private final Session session;
  private final Iterator<Publication.Member> members;
  private @Nullable Change truncate;
  private @Nullable Reading reading;

  private record Reading(Inbox inbox, Shape shape) {}

  private Snapshot(
      Link link,
      Session session,
      List<Publication.Member> members,
      ChangePosition position,
      Instant time) {
    super(position, time);
    this.link = link;
    this.session = session;
    this.members = members.iterator();
    truncate = new Change.Truncate(members.stream().map(Publication.Member::table).toList());
  }

  /** Imports what a new slot has exported, and locks the tables against a change of their form. */
  static Snapshot open(
      Source source, Link link, Session session, String exported, ChangePosition position) {
    session.liftTransactionTimeout(session::query);
    session.query("begin isolation level repeatable read read only");
    session.query("set transaction snapshot '%s'".formatted(exported.replace("'", "''")));
    List<Publication.Member> members = new Publication(source, session).members();
    for (Publication.Member member : members) {
      lock(session, member);
    }
    Instant time = session.query("select now()").get(0).get(0, Instant.class);
    return new Snapshot(link, session, members, position, Objects.requireNonNull(time));
  }

  /** Unlike LOCK TABLE, a query needs the right to no other columns than its own. */
  private static void lock(Session session, Publication.Member member) {
    try {
      session.query(member.query() + " limit 0");
    } catch (PenstockException e) {
      throw Failures.hasState(e, Errors.NO_PRIVILEGE)
          ? Errors.withCure(e, "The snapshot must read all published rows. Run: %s;", member.cure())
          : e;
    }
    if (!session.query(REWRITTEN, member.oid()).isEmpty()) {
      throw Errors.of(
          Failures.SERIALIZATION_FAILURE,
          "The table %s was rewritten just as the snapshot began. Follow the feed again.",
          member.table());
    }
  }

  @Override
  boolean isSnapshot() {
    return true;
  }

  @Override
  @Nullable Change read() {
    Change first = truncate;
    if (first != null) {
      truncate = null;
      return first;
    }
    while (reading != null || members.hasNext()) {
      Reading current = reading == null ? start(members.next()) : reading;
      Frame row = current.inbox.next();
      reading = row == null ? null : current;
      if (row != null) {
        bytes += row.remaining();
        byte[] values = row.bytes(row.remaining());
        return new Change.Insert(current.shape.table, new RowImage(current.shape, values, null));
      }
    }
    return null;
  }

  private Reading start(Publication.Member member) {
    Inbox inbox = link.inbox(session);
    Columns columns = inbox.start(Call.command(member.query(), inbox).stream());
    return new Reading(inbox, new Shape(member.table(), columns));
  }
}
