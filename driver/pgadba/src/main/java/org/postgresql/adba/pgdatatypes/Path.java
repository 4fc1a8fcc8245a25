package org.postgresql.adba.pgdatatypes;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;

/** A {@code path}. If it is closed, its last point is joined to its first. */
public class Path extends Shape implements Comparable<Path> {
  private boolean closed;
  private List<Point> points;

  public Path(boolean closed, List<Point> points) {
    this.closed = closed;
    this.points = points;
  }

  public Path(boolean closed, Point... points) {
    this(closed, Arrays.asList(points));
  }

  public List<Point> getPoints() {
    return points;
  }

  public void setPoints(List<Point> points) {
    this.points = points;
  }

  public boolean isClosed() {
    return closed;
  }

  public void setClosed(boolean closed) {
    this.closed = closed;
  }

  @Override
  double[] numbers() {
    return DoubleStream.concat(DoubleStream.of(closed ? 1 : 0), numbersOf(points)).toArray();
  }

  @Override
  public int compareTo(Path other) {
    return compare(other);
  }

  @Override
  public String toString() {
    return (closed ? "(%s)" : "[%s]").formatted(join(points));
  }
}
