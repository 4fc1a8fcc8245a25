package dev.penstock.benchmarks.workloads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.stream.IntStream;

/** COPY's formats, with the encoders that the user of a driver that has none would write. */
enum CopyFormat {
  CSV {
    @Override
    ByteBuffer encode(List<Item> items, boolean first, boolean last) {
      var csv = new StringBuilder(items.size() * USUAL_ROW_BYTES);
      for (Item item : items) {
        csv.append(item.id()).append(",\"").append(item.name().replace("\"", "\"\""));
        csv.append("\",").append(item.created()).append('\n');
      }
      return ByteBuffer.wrap(csv.toString().getBytes(UTF_8));
    }
  },

  BINARY {
    @Override
    ByteBuffer encode(List<Item> items, boolean first, boolean last) {
      ByteBuffer out = ByteBuffer.allocate(HEADER.length + items.size() * USUAL_ROW_BYTES);
      if (first) {
        out.put(HEADER);
      }
      for (Item item : items) {
        byte[] name = item.name().getBytes(UTF_8);
        if (out.remaining() < USUAL_ROW_BYTES + name.length) {
          out = ByteBuffer.allocate(2 * out.capacity() + name.length).put(out.flip());
        }
        out.putShort(COLUMNS).putInt(Integer.BYTES).putInt(item.id());
        out.putInt(name.length).put(name).putInt(Long.BYTES).putLong(micros(item.created()));
      }
      if (last) {
        out.putShort(TRAILER);
      }
      return out.flip();
    }
  };

  private static final int CHUNK_ROWS = 1000;
  private static final int USUAL_ROW_BYTES = 64;

  /** The signature, no flags and no extension. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private static final short COLUMNS = 3;
  private static final short TRAILER = -1;
  private static final long SERVER_EPOCH_SECONDS =
      LocalDateTime.of(2000, 1, 1, 0, 0).toEpochSecond(ZoneOffset.UTC);

  String copyIn() {
    return "copy " + Item.TABLE + " from stdin (format " + name() + ")";
  }

  /** Encodes each chunk when it is asked for, so that the server parses the last meanwhile. */
  Iterable<ByteBuffer> chunks(List<Item> items) {
    return () ->
        IntStream.iterate(0, from -> from < items.size(), from -> from + CHUNK_ROWS)
            .mapToObj(
                from -> {
                  int to = Math.min(from + CHUNK_ROWS, items.size());
                  return encode(items.subList(from, to), from == 0, to == items.size());
                })
            .iterator();
  }

  /** The bytes start at the beginning of the buffer's array. */
  abstract ByteBuffer encode(List<Item> items, boolean first, boolean last);

  private static long micros(LocalDateTime time) {
    long seconds = time.toEpochSecond(ZoneOffset.UTC) - SERVER_EPOCH_SECONDS;
    return seconds * 1_000_000 + time.get(ChronoField.MICRO_OF_SECOND);
  }
}
