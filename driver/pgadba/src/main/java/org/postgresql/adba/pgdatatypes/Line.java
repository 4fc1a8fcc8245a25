package org.postgresql.adba.pgdatatypes;

/** A {@code line}: the points where ax + by + c = 0. */
public class Line extends Shape implements Comparable<Line> {
  private double a;
  private double b;
  private double c;

  public Line(double a, double b, double c) {
    this.a = a;
    this.b = b;
    this.c = c;
  }

  public double getA() {
    return a;
  }

  public void setA(double a) {
    this.a = a;
  }

  public double getB() {
    return b;
  }

  public void setB(double b) {
    this.b = b;
  }

  public double getC() {
    return c;
  }

  public void setC(double c) {
    this.c = c;
  }

  @Override
  double[] numbers() {
    return new double[] {a, b, c};
  }

  @Override
  public int compareTo(Line other) {
    return compare(other);
  }

  @Override
  public String toString() {
    return "{%s,%s,%s}".formatted(a, b, c);
  }
}
