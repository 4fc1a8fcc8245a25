package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** The server's end of one connection to a {@link ScriptedServer}. */
public final class ScriptedConnection {
  private static final int SSL_REQUEST = 80_877_103;
  private static final int CANCEL_REQUEST = 80_877_102;
  private static final byte TLS_HANDSHAKE = 22;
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

  private final Map<String, String> sqlByStatement = new HashMap<>();
  private Socket socket;
  // Not buffered, or it could swallow the start of a TLS handshake.
  private DataInputStream in;
  private boolean cancelRequest;
  private boolean dribbling;

  ScriptedConnection(Socket socket) throws IOException {
    this.socket = socket;
    in = new DataInputStream(socket.getInputStream());
  }

  ScriptedConnection readStartup(@Nullable SSLContext tls) throws IOException {
    byte[] first = receiveBytes(1);
    if (tls != null && first[0] == TLS_HANDSHAKE) {
      encrypt(tls, new ByteArrayInputStream(first));
    } else {
      var unread = new PushbackInputStream(in);
      unread.unread(first);
      in = new DataInputStream(unread);
    }
    int code;
    while ((code = readBody().getInt()) == SSL_REQUEST) {
      sendBytes((byte) (tls == null ? 'N' : 'S'));
      if (tls != null) {
        encrypt(tls, InputStream.nullInputStream());
      }
    }
    cancelRequest = code == CANCEL_REQUEST;
    return this;
  }

  public boolean isEncrypted() {
    return socket instanceof SSLSocket;
  }

  /** Whether the client sent a CancelRequest in place of a StartupMessage. */
  public boolean isCancelRequest() {
    return cancelRequest;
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
   * Reads the client's next messages up to a Sync or Query, and leaves them unanswered. The
   * driver's own check of extra_float_digits is answered and passed over.
   *
   * @throws AssertionError if they do not run {@code sql}
   */
  public ScriptedQuery expect(String sql) throws IOException {
    var types = new StringBuilder();
    String bound = "";
    boolean found = false;
    while (true) {
      char type = (char) in.readUnsignedByte();
      ByteBuffer body = readBody();
      boolean runsAnother = type == 'E' && !bound.equals(sql);
      types.append(
          runsAnother
              ? ScriptedQuery.EXECUTE_ANOTHER
              : type == 'D' && body.get() == 'S' ? ScriptedQuery.DESCRIBE_STATEMENT : type);
      switch (type) {
        case 'P' -> sqlByStatement.put(cstring(body), cstring(body));
        case 'B' -> {
          cstring(body); // the portal
          bound = sqlByStatement.getOrDefault(cstring(body), "");
        }
        case 'Q' -> bound = cstring(body);
        default -> {}
      }
      found |= bound.equals(sql) && (type == 'E' || type == 'Q');
      if (type == 'S' && bound.contains("'extra_float_digits'")) {
        answerFloatDigits();
        return expect(sql);
      } else if (type == 'S' || type == 'Q') {
        if (!found) {
          throw new AssertionError("Expected \"%s\" but got \"%s\"".formatted(sql, bound));
        }
        return new ScriptedQuery(this, types.toString());
      }
    }
  }

  /**
   * Reads one message and returns its body.
   *
   * @throws AssertionError if it is of another type
   */
  public byte[] expectMessage(char type) throws IOException {
    char actual = (char) in.readUnsignedByte();
    if (actual != type) {
      throw new AssertionError("Expected message %s but got %s".formatted(type, actual));
    }
    return receiveBytes(in.readInt() - Integer.BYTES);
  }

  /** Reads bytes with no framing. */
  public byte[] receiveBytes(int count) throws IOException {
    var bytes = new byte[count];
    in.readFully(bytes);
    return bytes;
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
    var bytes = new ByteArrayOutputStream();
    var body = new DataOutputStream(bytes);
    for (Object field : fields) {
      if (field instanceof Integer int32) {
        body.writeInt(int32);
      } else if (field instanceof Short int16) {
        body.writeShort(int16);
      } else if (field instanceof Character letter) {
        body.writeByte(letter);
      } else if (field instanceof String text) {
        body.write((text + '\0').getBytes(UTF_8));
      } else {
        body.write((byte[]) field);
      }
    }
    int length = Integer.BYTES + bytes.size();
    var message = new byte[1 + length];
    ByteBuffer.wrap(message).put((byte) type).putInt(length).put(bytes.toByteArray());
    sendBytes(message);
  }

  /** Sends an ErrorResponse, and nothing after it. */
  public void sendError(String severity, String sqlState, String message) throws IOException {
    send('E', 'S', severity, 'V', severity, 'C', sqlState, 'M', message, '\0');
  }

  /** Sends bytes with no framing. */
  public void sendBytes(byte... bytes) throws IOException {
    int step = dribbling ? 1 : bytes.length;
    for (int at = 0; at < bytes.length; at += step) {
      socket.getOutputStream().write(bytes, at, step);
    }
  }

  /** Closes the connection without a word. */
  public void hangUp() throws IOException {
    socket.close();
  }

  private void answerFloatDigits() throws IOException {
    send('1');
    send('2');
    send('C', "SELECT 0");
    send('Z', 'I');
  }

  private void encrypt(SSLContext tls, InputStream consumed) throws IOException {
    var secure = (SSLSocket) tls.getSocketFactory().createSocket(socket, consumed, true);
    secure.setHandshakeApplicationProtocolSelector(
        (unused, offered) -> offered.contains("postgresql") ? "postgresql" : "");
    socket = secure;
    in = new DataInputStream(secure.getInputStream());
  }

  private ByteBuffer readBody() throws IOException {
    return ByteBuffer.wrap(receiveBytes(in.readInt() - Integer.BYTES));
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
