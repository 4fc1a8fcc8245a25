package org.postgresql.adba.pgdatatypes;

/** A {@code box}, by two opposite corners. One that is read has the lower left one first. */
public class Box extends Shape implements Comparable<Box> {
  private double x1;
  private double y1;
  private double x2;
  private double y2;

  public Box(double x1, double y1, double x2, double y2) {
    this.x1 = x1;
    this.y1 = y1;
    this.x2 = x2;
    this.y2 = y2;
  }

  public double getX1() {
    return x1;
  }

  public void setX1(double x1) {
    this.x1 = x1;
  }

  public double getY1() {
    return y1;
  }

  public void setY1(double y1) {
    this.y1 = y1;
  }

  public double getX2() {
    return x2;
  }

  public void setX2(double x2) {
    this.x2 = x2;
  }

  public double getY2() {
    return y2;
  }

  public void setY2(double y2) {
    this.y2 = y2;
  }

  @Override
  double[] numbers() {
    return new double[] {x1, y1, x2, y2};
  }

  @Override
  public int compareTo(Box other) {
    return compare(other);
  }

  @Override
  public String toString() {
    return "(%s,%s),(%s,%s)".formatted(x1, y1, x2, y2);
  }
}
