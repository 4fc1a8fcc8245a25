package dev.penstock.benchmarks.interfaces;

import java.util.Iterator;
import java.util.List;

/** A Java client's command line, which is the same as a C client's. */
final class Arguments {
  private static final String USAGE =
      "Usage: -c CONNECTION -s SQL [-p 0|1] [-k 0|1] [-n ITERATIONS] [-a] [-y] [-r] [-w WINDOW]";
  private static final String KEY = "$1";

  String connection = "";

  /** One {@code $1} in it may stand for the iteration's number. */
  String sql = "";

  boolean print = true;
  boolean keep = true;
  int iterations = 1;
  boolean rowByRow;
  boolean copy;
  boolean prepared;

  /** How many queries are in flight. */
  int window = 1;

  Arguments(String... words) {
    for (Iterator<String> rest = List.of(words).iterator(); rest.hasNext(); ) {
      switch (rest.next()) {
        case "-c" -> connection = text(rest);
        case "-s" -> sql = text(rest);
        case "-p" -> print = number(rest, 0, 1) == 1;
        case "-k" -> keep = number(rest, 0, 1) == 1;
        case "-n" -> iterations = number(rest, 1, Integer.MAX_VALUE - 1);
        case "-a" -> rowByRow = true;
        case "-y" -> copy = true;
        case "-r" -> prepared = true;
        case "-w" -> window = number(rest, 1, Integer.MAX_VALUE - 1);
        default -> throw new IllegalArgumentException(USAGE);
      }
    }
    require(!connection.isEmpty() && !sql.isEmpty(), USAGE);
    require(!copy || !(rowByRow || prepared), "-y goes with neither -a nor -r.");
    require(
        window == 1 || (prepared && keep && !rowByRow),
        "-w needs -r and -k 1, and does not go with -a.");
  }

  boolean hasKey() {
    return sql.contains(KEY);
  }

  /** The SQL with this text for its key, and inside a COPY under {@code -y}. */
  String sqlWith(String key) {
    String select = sql.replace(KEY, key);
    // The first + of strings in a JVM takes tens of milliseconds, which are not the driver's.
    return copy ? "copy (".concat(select).concat(") to stdout") : select;
  }

  String sqlFor(int key) {
    return sqlWith(Integer.toString(key));
  }

  static void require(boolean holds, String message) {
    if (!holds) {
      throw new IllegalArgumentException(message);
    }
  }

  private static String text(Iterator<String> rest) {
    require(rest.hasNext(), USAGE);
    return rest.next();
  }

  private static int number(Iterator<String> rest, int least, int most) {
    try {
      int value = Integer.parseInt(text(rest));
      require(value >= least && value <= most, USAGE);
      return value;
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(USAGE, e);
    }
  }
}
