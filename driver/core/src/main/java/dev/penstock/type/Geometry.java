package dev.penstock.type;

import java.util.List;
import java.util.Objects;

/** The values of PostgreSQL's geometric types. A coordinate may be NaN or infinite. */
public sealed interface Geometry {
  /** A {@code point}. */
  record Point(double x, double y) implements Geometry {}

  /** A {@code line}: the points where ax + by + c = 0. */
  record Line(double a, double b, double c) implements Geometry {}

  /** An {@code lseg}. */
  record Segment(Point start, Point end) implements Geometry {
    /** Refuses nulls. */
    public Segment {
      Objects.requireNonNull(start, "start");
      Objects.requireNonNull(end, "end");
    }
  }

  /** A {@code box}. */
  record Box(Point upperRight, Point lowerLeft) implements Geometry {
    /** Takes any two opposite corners, and orders their coordinates as the server does. */
    public Box {
      Point first = upperRight;
      Point second = lowerLeft;
      boolean swapX = isBelow(first.x(), second.x());
      boolean swapY = isBelow(first.y(), second.y());
      upperRight = new Point((swapX ? second : first).x(), (swapY ? second : first).y());
      lowerLeft = new Point((swapX ? first : second).x(), (swapY ? first : second).y());
    }

    // To the server, NaN is above every number and the two zeros are equal.
    private static boolean isBelow(double one, double other) {
      return one < other || (Double.isNaN(other) && !Double.isNaN(one));
    }
  }

  /** A {@code path}. If it is closed, its last point is joined to its first. */
  record Path(List<Point> points, boolean closed) implements Geometry {
    /** Copies the points. */
    public Path {
      points = List.copyOf(points);
    }
  }

  /** A {@code polygon}. */
  record Polygon(List<Point> points) implements Geometry {
    /** Copies the points. */
    public Polygon {
      points = List.copyOf(points);
    }
  }

  /** A {@code circle}. */
  record Circle(Point center, double radius) implements Geometry {
    /** Refuses null. */
    public Circle {
      Objects.requireNonNull(center, "center");
    }
  }
}
