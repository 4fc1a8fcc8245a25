package org.postgresql.adba.pgdatatypes;

/** A {@code point}. */
public class Point extends Shape implements Comparable<Point> {
  private double x;
  private double y;

  public Point(double x, double y) {
    this.x = x;
    this.y = y;
  }

  public double getX() {
    return x;
  }

  public void setX(double x) {
    this.x = x;
  }

  public double getY() {
    return y;
  }

  public void setY(double y) {
    this.y = y;
  }

  @Override
  double[] numbers() {
    return new double[] {x, y};
  }

  @Override
  public int compareTo(Point other) {
    return compare(other);
  }

  @Override
  public String toString() {
    return "(%s,%s)".formatted(x, y);
  }
}
