package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.CopyTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A UTF-8 byte order mark is no data at the start of a text or CSV COPY, and is anywhere else. */
class CopyByteOrderMarkTest extends Fixture {
  private static final String MARK = "\uFEFF";
  private static final String COPY = "copy words from stdin";

  @BeforeEach
  void createTheTable() {
    await(db.script("drop table if exists words; create table words (word text)"));
  }

  private List<String> takeWords() {
    return await(db.sql("delete from words returning word").list(String.class));
  }

  private static Feed<ByteBuffer> inPieces(byte[] data, int size) {
    Stream<ByteBuffer> pieces =
        IntStream.iterate(0, at -> at < data.length, at -> at + size)
            .mapToObj(at -> ByteBuffer.wrap(data, at, Math.min(size, data.length - at)));
    return new Feed<>(pieces);
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "csv"})
  void onlyTheFirstIsDroppedWhateverTheSource(String format, @TempDir Path folder)
      throws IOException {
    String copy = COPY + " (format " + format + ")";
    byte[] data = (MARK + "a\r\n" + MARK + "b\r\n").getBytes(UTF_8);
    await(db.copyIn(copy, Files.write(folder.resolve("words"), data)));
    assertThat(takeWords()).containsExactly("a", MARK + "b");
    await(db.copyIn(copy, new ByteArrayInputStream(data)));
    assertThat(takeWords()).containsExactly("a", MARK + "b");
    for (int size = 1; size <= 4; size++) {
      await(db.copyIn(copy, inPieces(data, size)));
      assertThat(takeWords()).containsExactly("a", MARK + "b");
    }
  }

  @Test
  void dataThatOnlyStartsAlikeIsKept() {
    await(db.copyIn(COPY, inPieces("\uFEFB".getBytes(UTF_8), 1)));
    await(db.copyIn(COPY, inPieces((MARK + MARK).getBytes(UTF_8), 1)));
    await(db.copyIn(COPY, inPieces((MARK + "PGCOPY\n").getBytes(UTF_8), 1)));
    assertThat(await(db.copyIn(COPY, inPieces(MARK.getBytes(UTF_8), 1)))).isZero();
    assertThat(takeWords()).containsExactly("\uFEFB", MARK, "PGCOPY");
  }

  @Test
  void binaryDataIsSentAsItIs() {
    String copy = COPY + " (format binary)";
    String oneMark = "5047434f50590aff0d0a00" + "00".repeat(8) + "000100000003efbbbf" + "ffff";
    await(db.copyIn(copy, inPieces(HexFormat.of().parseHex(oneMark), 1)));
    assertThat(takeWords()).containsExactly(MARK);
    assertThat(failure(db.copyIn(copy, inPieces(HexFormat.of().parseHex("efbbbf" + oneMark), 1))))
        .hasMessageContaining("signature");
  }

  @Test
  void aRowsValueKeepsItsMark() {
    record Word(String word) {}
    await(db.copyIn(CopyTarget.of("words").asCsv(), Word.class, List.of(new Word(MARK + "a"))));
    assertThat(takeWords()).containsExactly(MARK + "a");
  }
}
