package org.postgresql.adba.pgdatatypes;

/** A {@code circle}. */
public class Circle extends Shape implements Comparable<Circle> {
  private double x;
  private double y;
  private double radius;

  public Circle(double x, double y, double radius) {
    this.x = x;
    this.y = y;
    this.radius = radius;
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

  public double getRadius() {
    return radius;
  }

  public void setRadius(double radius) {
    this.radius = radius;
  }

  @Override
  double[] numbers() {
    return new double[] {x, y, radius};
  }

  @Override
  public int compareTo(Circle other) {
    return compare(other);
  }

  @Override
  public String toString() {
    return "<(%s,%s),%s>".formatted(x, y, radius);
  }
}
