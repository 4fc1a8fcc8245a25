package dev.penstock.benchmarks.client;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The limit for a new connection: a trusted user's login and query, sent in one write. */
public final class BareLogin {
  private static final byte[] TERMINATE = {'X', 0, 0, 0, 4};

  private final Address address;
  private final byte[] request;

  /** The query must return one int4. */
  public BareLogin(Address address, String sql) {
    this.address = address;
    ByteBuffer out = ByteBuffer.allocate(1024).put(Replay.startup(address));
    var query = new Replay("", sql);
    query.prepare(out);
    query.execute(out);
    request = Arrays.copyOf(out.put(Replay.SYNC).put(TERMINATE).array(), out.position());
  }

  /** Connects, returns the query's value, and hangs up. */
  public int query() throws IOException {
    try (var socket = new Socket(address.host(), address.port())) {
      socket.getOutputStream().write(request);
      var in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      while (true) {
        int type = in.readUnsignedByte();
        byte[] body = in.readNBytes(in.readInt() - Integer.BYTES);
        if (type == 'D') {
          return ByteBuffer.wrap(body).getInt(body.length - Integer.BYTES);
        }
      }
    }
  }
}
