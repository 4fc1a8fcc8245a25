package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;

/** A statement that a {@link ScriptedConnection} has read and the test has yet to answer. */
public final class ScriptedQuery {
  /**
   * Stands for a Describe of a statement, which the protocol gives the same letter as a portal's.
   */
  static final char DESCRIBE_STATEMENT = 't';

  /** Stands for the Execute of another statement in the segment, such as the driver's own reset. */
  static final char EXECUTE_ANOTHER = 'e';

  private static final int TEXT_OID = 25;

  private final ScriptedConnection connection;
  private final String messageTypes;

  ScriptedQuery(ScriptedConnection connection, String messageTypes) {
    this.connection = connection;
    this.messageTypes = messageTypes;
  }

  /** Answers in full, with one row of one text column. */
  public void answer(String value) throws IOException {
    answerWithoutReady(value);
    connection.send('Z', 'I');
  }

  /** Answers as {@link #answer} does, but holds back ReadyForQuery. */
  public void answerWithoutReady(String value) throws IOException {
    for (int i = 0; i < messageTypes.length(); i++) {
      switch (messageTypes.charAt(i)) {
        case 'P' -> connection.send('1');
        case 'B' -> connection.send('2');
        case 'C' -> connection.send('3');
        case 'D' -> describeRow();
        case 'E' -> sendRow(value);
        case EXECUTE_ANOTHER -> connection.send('C', "SET");
        case DESCRIBE_STATEMENT -> {
          connection.send('t', (short) 0);
          describeRow();
        }
        case 'Q' -> {
          describeRow();
          sendRow(value);
        }
        default -> {} // Flush has no reply, and Sync's is the one held back.
      }
    }
  }

  private void describeRow() throws IOException {
    connection.send('T', (short) 1, "value", 0, (short) 0, TEXT_OID, (short) -1, -1, (short) 0);
  }

  private void sendRow(String value) throws IOException {
    byte[] bytes = value.getBytes(UTF_8);
    connection.send('D', (short) 1, bytes.length, bytes);
    connection.send('C', "SELECT 1");
  }
}
