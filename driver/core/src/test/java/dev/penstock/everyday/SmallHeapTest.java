package dev.penstock.everyday;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.contract.ChildJvm;
import dev.penstock.contract.Stages;
import java.io.OutputStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class SmallHeapTest extends Fixture {
  @Test
  void tenMillionRowsPassInAndOutOfA64MegabyteHeap() throws Exception {
    observer.run("create unlogged table big (n int, label text)");
    assertThat(ChildJvm.runIn64Megabytes(Program.class, url(server.port())))
        .containsExactly("in 10000000", "out 10000000", "streamed 50000005000000");
  }

  static final class Program {
    record Line(int n, String label) {}

    public static void main(String[] args) {
      try (Database db = Penstock.connect(args[0])) {
        Iterable<Line> lines =
            () ->
                IntStream.rangeClosed(1, 10_000_000).mapToObj(n -> new Line(n, "label")).iterator();
        System.out.println("in " + db.copyIn("big", Line.class, lines).join());
        System.out.println("out " + db.copyOut("copy big to stdout", slowToStart(args[0])).join());
        Stream<Line> rows = db.sql("table big").stream(Line.class);
        System.out.println("streamed " + rows.mapToLong(Line::n).sum());
      }
    }

    /** Takes nothing until the server has run into the full socket. */
    private static OutputStream slowToStart(String url) {
      return new OutputStream() {
        private boolean started;

        @Override
        public void write(int b) {}

        @Override
        public void write(byte[] bytes, int offset, int length) {
          if (!started) {
            started = true;
            Stages.awaitFullSocket(url);
          }
        }
      };
    }
  }
}
