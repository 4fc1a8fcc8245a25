package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The server's end of one connection to a {@link ScriptedServer}. */
public final class ScriptedConnection {
  private static final int SSL_REQUEST = 80_877_103;
  private static final Map<String, String> SETTINGS =
      Map.of(
          "server_version", "15.0",
          "server_encoding", "UTF8",
          "client_encoding", "UTF8",
          "DateStyle", "ISO, MDY",
          "IntervalStyle", "postgres",
          "TimeZone", "UTC",
          "integer_datetimes", "on",
          "standard_conforming_strings", "on");

  private final Socket socket;
  private final DataInputStream in;
  private final OutputStream out;
  private final Map<String, String> sqlByStatement = new HashMap<>();
  private boolean dribbling;

  private ScriptedConnection(Socket socket) throws IOException {
    this.socket = socket;
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = socket.getOutputStream();
  }

  static ScriptedConnection afterStartup(Socket socket) throws IOException {
    var connection = new ScriptedConnection(socket);
    while (connection.readBody().getInt() == SSL_REQUEST) {
      connection.sendBytes((byte) 'N');
    }
    return connection;
  }

  /** Lets the client in without a password. */
  public ScriptedConnection logIn() throws IOException {
    send('R', 0);
    for (var setting : SETTINGS.entrySet()) {
      send('S', setting.getKey(), setting.getValue());
    }
    send('K', 1, 1);
    send('Z', 'I');
    return this;
  }

  /** Makes all later output leave a byte at a time. */
  public ScriptedConnection dribble() {
    dribbling = true;
    return this;
  }

  /**
   * Reads the client's next messages up to a Sync or Query, and leaves them unanswered.
   *
   * @throws AssertionError if they do not run {@code sql}
   */
  public ScriptedQuery expect(String sql) throws IOException {
    var types = new StringBuilder();
    String bound = "";
    while (true) {
      char type = (char) in.readUnsignedByte();
      ByteBuffer body = readBody();
      types.append(type == 'D' && body.get() == 'S' ? ScriptedQuery.DESCRIBE_STATEMENT : type);
      switch (type) {
        case 'P' -> sqlByStatement.put(cstring(body), cstring(body));
        case 'B' -> {
          cstring(body); // the portal
          bound = sqlByStatement.getOrDefault(cstring(body), "");
        }
        case 'Q' -> bound = cstring(body);
        default -> {}
      }
      if (type == 'S' || type == 'Q') {
        if (!bound.equals(sql)) {
          throw new AssertionError("Expected \"%s\" but got \"%s\"".formatted(sql, bound));
        }
        return new ScriptedQuery(this, types.toString());
      }
    }
  }

  /** Reads until the client closes its end, and returns the type of each message on the way. */
  public String expectHangUp() throws IOException {
    var types = new StringBuilder();
    for (int type = in.read(); type >= 0; type = in.read()) {
      types.append((char) type);
      readBody();
    }
    return types.toString();
  }

  /**
   * Sends one message. Among the fields an Integer is an Int32, a Short an Int16, a Character one
   * byte, a String zero-terminated text, and a byte array itself.
   */
  public void send(char type, Object... fields) throws IOException {
    ByteBuffer message = ByteBuffer.allocate(8192).put((byte) type).putInt(0);
    for (Object field : fields) {
      if (field instanceof Integer int32) {
        message.putInt(int32);
      } else if (field instanceof Short int16) {
        message.putShort(int16);
      } else if (field instanceof Character letter) {
        message.put((byte) letter.charValue());
      } else if (field instanceof String text) {
        message.put(text.getBytes(UTF_8)).put((byte) 0);
      } else {
        message.put((byte[]) field);
      }
    }
    var bytes = new byte[message.position()];
    message.putInt(1, bytes.length - 1).get(0, bytes);
    sendBytes(bytes);
  }

  /** Sends an ErrorResponse, and nothing after it. */
  public void sendError(String severity, String sqlState, String message) throws IOException {
    send('E', 'S', severity, 'V', severity, 'C', sqlState, 'M', message, '\0');
  }

  /** Sends bytes with no framing. */
  public void sendBytes(byte... bytes) throws IOException {
    int step = dribbling ? 1 : bytes.length;
    for (int at = 0; at < bytes.length; at += step) {
      out.write(bytes, at, step);
    }
  }

  /** Closes the connection without a word. */
  public void hangUp() throws IOException {
    socket.close();
  }

  private ByteBuffer readBody() throws IOException {
    var body = new byte[in.readInt() - Integer.BYTES];
    in.readFully(body);
    return ByteBuffer.wrap(body);
  }

  private static String cstring(ByteBuffer body) {
    int length = 0;
    while (body.get(body.position() + length) != 0) {
      length++;
    }
    var bytes = new byte[length + 1];
    body.get(bytes);
    return new String(bytes, 0, length, UTF_8);
  }
}
