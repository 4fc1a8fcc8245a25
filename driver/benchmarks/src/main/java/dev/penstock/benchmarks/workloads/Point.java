package dev.penstock.benchmarks.workloads;

import java.util.SplittableRandom;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** A small JSON object of two random floats. */
public record Point(double x, double y) {
  static final String SELECT = "select doc from points";

  /** For a driver that would otherwise not hand over the JSON as it is. */
  static final String SELECT_AS_TEXT = "select doc::text from points";

  /** Every contender parses with this. */
  static final JsonMapper MAPPER = new JsonMapper();

  static final ObjectReader READER = MAPPER.readerFor(Point.class);

  static Point numbered(int id) {
    var random = new SplittableRandom(id);
    return new Point(random.nextDouble(), random.nextDouble());
  }
}
