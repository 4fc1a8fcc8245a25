package org.postgresql.adba.pgdatatypes;

import java.util.Arrays;
import java.util.List;

/** A {@code polygon}. */
public class Polygon extends Shape implements Comparable<Polygon> {
  private List<Point> points;

  public Polygon(List<Point> points) {
    this.points = points;
  }

  public Polygon(Point... points) {
    this(Arrays.asList(points));
  }

  public List<Point> getPoints() {
    return points;
  }

  public void setPoints(List<Point> points) {
    this.points = points;
  }

  @Override
  double[] numbers() {
    return numbersOf(points).toArray();
  }

  @Override
  public int compareTo(Polygon other) {
    return compare(other);
  }

  @Override
  public String toString() {
    return "(" + join(points) + ")";
  }
}
