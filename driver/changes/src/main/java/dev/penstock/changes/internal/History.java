package dev.penstock.changes.internal;

import dev.penstock.api.Row;
import dev.penstock.changes.ChangePosition;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which log the server has: its cluster, its timeline and its end.
 *
 * <p>A standby that is promoted while it is behind writes other transactions at offsets that a
 * consumer has already passed. To resume there by the offset alone would skip them.
 */
record History(long system, int timeline, long end) {
  static History of(Session replication) {
    Row row = replication.command("IDENTIFY_SYSTEM").get(0);
    return new History(
        Long.parseUnsignedLong(Session.text(row, "systemid")),
        Integer.parseUnsignedInt(Session.text(row, "timeline")),
        Lsn.parse(Session.text(row, "xlogpos")));
  }

  ChangePosition at(long lsn) {
    return new ChangePosition(system, timeline, lsn);
  }

  /** Throws unless the server's log holds all that lies before a position. */
  void requireHolds(ChangePosition position, Session replication) {
    if (position.system() != system) {
      throw Errors.of(
          Errors.WRONG_STATE,
          "The position %s belongs to another cluster than this server's. %s",
          position,
          Slot.START_OVER);
    } else if (position.lsn() > endOf(position.timeline(), replication)) {
      throw Errors.of(
          Errors.WRONG_STATE,
          "The consumer has seen transactions, up to %s, that this server lacks: it was restored, or"
              + " promoted while it was behind. %s From PostgreSQL 17, synchronized_standby_slots"
              + " keeps a consumer from getting ahead of a standby.",
          position,
          Slot.START_OVER);
    }
  }

  /** Where the server's log leaves a timeline, or -1 if it never was on it. */
  private long endOf(int other, Session replication) {
    if (other == timeline) {
      return end;
    } else if (other > timeline || other < 1) {
      return -1;
    }
    Row file = replication.command("TIMELINE_HISTORY " + timeline).get(0);
    Matcher line =
        Pattern.compile("(?m)^\\s*" + other + "\\s+(\\p{XDigit}+/\\p{XDigit}+)")
            .matcher(Session.text(file, "content"));
    return line.find() ? Lsn.parse(line.group(1)) : -1;
  }
}
