package org.postgresql.adba.pgdatatypes;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** A geometric value. Those of one class are equal, and ordered, by their numbers. */
abstract class Shape {
  abstract double[] numbers();

  final int compare(Shape other) {
    return Arrays.compare(numbers(), other.numbers());
  }

  static DoubleStream numbersOf(List<Point> points) {
    return points.stream().flatMapToDouble(point -> DoubleStream.of(point.numbers()));
  }

  static String join(List<Point> points) {
    return points.stream().map(Point::toString).collect(Collectors.joining(","));
  }

  @Override
  @SuppressWarnings("EqualsGetClass") // a box is not the segment between its corners
  public boolean equals(@Nullable Object other) {
    return other != null && other.getClass() == getClass() && compare((Shape) other) == 0;
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(numbers());
  }
}
