package dev.penstock.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Seeded damage to bytes, of the kinds that parsers trip over. */
final class Mutator {
  private static final int[] EXTREMES = {
    0, 1, -1, -2, 7, 0x7fff, 0xffff, 1 << 24, 1 << 29, Integer.MAX_VALUE, Integer.MIN_VALUE
  };
  private static final List<String> TOKENS =
      List.of(
          "{",
          "}",
          "(",
          ")",
          "[",
          "]",
          "\"",
          "\\",
          ",",
          ":",
          "-",
          "+",
          ".",
          "/",
          " ",
          "=>",
          "\0",
          "é",
          "NULL",
          "NaN",
          "infinity",
          " BC",
          "e999999999",
          "e-999999999",
          "2147483647",
          "99999999999999999999",
          "[1:2000000000]=",
          "\\x");

  private final Random random;

  Mutator(Random random) {
    this.random = random;
  }

  byte[] mutate(byte[] original) {
    byte[] bytes = original;
    for (int round = random.nextInt(3); round >= 0; round--) {
      bytes = mutateOnce(bytes);
    }
    return bytes;
  }

  private byte[] mutateOnce(byte[] bytes) {
    int at = random.nextInt(bytes.length + 1);
    int rest = bytes.length - at;
    String token = TOKENS.get(random.nextInt(TOKENS.size()));
    byte[] extreme =
        ByteBuffer.allocate(4).putInt(EXTREMES[random.nextInt(EXTREMES.length)]).array();
    return switch (random.nextInt(9)) {
      case 0 -> Arrays.copyOf(bytes, at);
      case 1 -> splice(bytes, at, random.nextInt(5), new byte[0]);
      case 2 -> splice(bytes, at, 1, new byte[] {(byte) random.nextInt()});
      case 3 -> splice(bytes, at, 1, new byte[] {(byte) ('0' + random.nextInt(10))});
      case 4 -> splice(bytes, at & ~3, 4, extreme);
      case 5 -> splice(bytes, at & ~1, 2, Arrays.copyOf(extreme, 2));
      case 6 -> splice(bytes, at, 0, Arrays.copyOfRange(bytes, at, at + random.nextInt(rest + 1)));
      case 7 -> splice(bytes, at, random.nextInt(2), token.getBytes(UTF_8));
      // Enough of a bracket to exhaust the stack of a parser that recurses.
      default -> {
        int copies = random.nextInt(10) == 0 && token.length() == 1 ? 20_000 : 2;
        yield splice(bytes, at, 0, token.repeat(copies).getBytes(UTF_8));
      }
    };
  }

  private static byte[] splice(byte[] bytes, int at, int dropped, byte[] inserted) {
    int resume = Math.min(bytes.length, at + dropped);
    return ByteBuffer.allocate(at + inserted.length + bytes.length - resume)
        .put(bytes, 0, at)
        .put(inserted)
        .put(bytes, resume, bytes.length - resume)
        .array();
  }
}
