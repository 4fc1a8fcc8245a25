package dev.penstock.internal.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.protocol.Pipeline;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * The server's end of a {@link Pipeline}, in memory. It keeps PostgreSQL's rules for Sync and for
 * transaction blocks, and its statements return no rows.
 */
public final class FakeServer {
  private record Message(char type, List<String> strings) {}

  /** What it has run, with "Sync" for each of those. */
  public final List<String> ran = new ArrayList<>();

  private final Queue<Message> requests = new ArrayDeque<>();
  private final WireBuffer replies = new WireBuffer();
  private final Map<String, String> prepared = new HashMap<>();
  private final Map<String, String> failures = new HashMap<>();
  private String heldAt;
  private String bound;
  private boolean isWaiting;
  private boolean isCancelled;
  private boolean skipsToSync;
  private char status = 'I';

  /** Makes the next run of this SQL fail. */
  public void fail(String sql, String sqlState) {
    failures.put(sql, sqlState);
  }

  /** Makes it wait in this SQL, until it is told to wait in another or in none. */
  public void holdAt(String sql) {
    heldAt = sql;
  }

  /** Like a real one, a cancel request does nothing unless a statement is running. */
  void cancel() {
    isCancelled = isWaiting;
  }

  /**
   * Takes what the pipeline has written, and gives it the replies. Returns false if there are none.
   */
  public boolean exchange(WireBuffer written, Pipeline pipeline) {
    for (ByteBuffer bytes = ByteBuffer.wrap(take(written)); bytes.hasRemaining(); ) {
      char type = (char) bytes.get();
      byte[] body = new byte[bytes.getInt() - Integer.BYTES];
      bytes.get(body);
      requests.add(new Message(type, List.of(new String(body, UTF_8).split("\0", -1))));
    }
    while (!requests.isEmpty() && serve(requests.element())) {
      requests.remove();
    }
    var in = new MessageReader();
    byte[] answer = take(replies);
    in.space(answer.length).put(answer);
    in.filled(answer.length);
    boolean hasReplied = in.size() > 0;
    while (in.open()) {
      pipeline.receive(in);
      in.consume();
    }
    return hasReplied;
  }

  private static byte[] take(WireBuffer from) {
    byte[] bytes = from.toByteArray();
    from.drained(bytes.length);
    return bytes;
  }

  /** Returns false if it has to wait. */
  private boolean serve(Message message) {
    char type = message.type;
    if (type == 'S') {
      ran.add("Sync");
      skipsToSync = false;
      replies.begin('Z').int8(status).end();
    } else if (!skipsToSync) {
      switch (type) {
        case 'P' -> {
          prepared.put(message.strings.get(0), message.strings.get(1));
          replies.begin('1').end();
        }
        case 'B' -> {
          bound = prepared.get(message.strings.get(1));
          replies.begin('2').end();
        }
        case 'D' -> {
          replies.begin('t').int16(0).end();
          replies.begin('n').end();
        }
        case 'C' -> replies.begin('3').end();
        case 'E' -> {
          return execute();
        }
        case 'H' -> {}
        default -> throw new AssertionError("Unexpected " + message);
      }
    }
    return true;
  }

  private boolean execute() {
    isWaiting = bound.equals(heldAt) && !isCancelled;
    if (isWaiting) {
      return false;
    }
    boolean ends = bound.equals("COMMIT") || bound.equals("ROLLBACK");
    boolean recovers = bound.startsWith("ROLLBACK TO");
    String sqlState =
        isCancelled
            ? "57014"
            : status == 'E' && !ends && !recovers ? "25P02" : failures.remove(bound);
    isCancelled = false;
    ran.add(sqlState == null ? bound : bound + " fails");
    if (sqlState == null) {
      replies.begin('C').cstring(!ends ? "SELECT 0" : status == 'E' ? "ROLLBACK" : bound).end();
      status = ends ? 'I' : recovers || bound.startsWith("BEGIN") ? 'T' : status;
    } else {
      replies.begin('E').int8('S').cstring("ERROR").int8('C').cstring(sqlState);
      replies.int8('M').cstring("as the test wanted").int8(0).end();
      skipsToSync = true;
      status = ends || status == 'I' ? 'I' : 'E';
    }
    return true;
  }
}
