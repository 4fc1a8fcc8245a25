package dev.penstock.internal.codec.base;

import java.math.BigDecimal;
import java.math.BigInteger;

/** Exact conversions among Java's number classes. */
public final class Numbers {

  /** Beyond any numeric, and small enough that text such as 1e999999999 cannot fill the heap. */
  private static final int LARGEST_EXPONENT = 200_000;

  private Numbers() {}

  public static Number parse(String text) {
    try {
      return switch (text) {
        case "NaN", "Infinity", "-Infinity" -> Double.valueOf(text);
        default -> new BigDecimal(text);
      };
    } catch (NumberFormatException e) {
      throw new ConversionException("the text is not a number");
    }
  }

  public static boolean isFinite(Number value) {
    return !isFloating(value) || Double.isFinite(value.doubleValue());
  }

  private static boolean isFloating(Number value) {
    return value instanceof Double || value instanceof Float;
  }

  static Number convert(Number value, Class<?> target) {
    if (target.isInstance(value)) {
      return value;
    } else if (target == Double.class) {
      return requireSame(value, value.doubleValue());
    } else if (target == Float.class) {
      return requireSame(value, value.floatValue());
    } else if (!isFinite(value)) {
      throw new ConversionException("the value is NaN or infinite", "Use a Double or a Float");
    } else if (target == BigDecimal.class) {
      return isFloating(value) ? ShortestDecimal.of(value) : exactDecimal(value);
    }
    try {
      return whole(exactDecimal(value), target);
    } catch (ArithmeticException e) {
      throw ConversionException.inexact();
    }
  }

  private static Number whole(BigDecimal value, Class<?> target) {
    if (target == Long.class) {
      return value.longValueExact();
    } else if (target == Integer.class) {
      return value.intValueExact();
    } else if (target == Short.class) {
      return value.shortValueExact();
    } else if (target == Byte.class) {
      return value.byteValueExact();
    } else if (target == BigInteger.class) {
      return value.toBigIntegerExact();
    }
    throw ConversionException.unrelated();
  }

  /** A float holds a decimal such as 0.1 if it prints as that decimal again. */
  private static Number requireSame(Number value, Number floating) {
    boolean same;
    if (isFloating(value)) {
      same = Double.compare(value.doubleValue(), floating.doubleValue()) == 0;
    } else if (floating instanceof Double
        && value instanceof BigDecimal decimal
        && isShort(decimal)) {
      same = true;
    } else {
      BigDecimal exact = exactDecimal(value);
      same =
          isFinite(floating)
              && (exact.compareTo(exactDecimal(floating)) == 0
                  || (value instanceof BigDecimal
                      && exact.compareTo(ShortestDecimal.of(floating)) == 0));
    }
    if (!same) {
      throw ConversionException.inexact();
    }
    return floating;
  }

  /** Any 15 digits survive a double, well inside its range. That spares a slow comparison. */
  private static boolean isShort(BigDecimal decimal) {
    return decimal.precision() <= 15 && decimal.scale() >= 0 && decimal.scale() < 300;
  }

  private static BigDecimal exactDecimal(Number value) {
    if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      return BigDecimal.valueOf(value.longValue());
    } else if (value instanceof BigDecimal decimal) {
      if (Math.abs((long) decimal.scale()) > LARGEST_EXPONENT) {
        throw ConversionException.outOfRange();
      }
      return decimal;
    } else if (value instanceof BigInteger integer) {
      return new BigDecimal(integer);
    } else if (isFloating(value)) {
      return new BigDecimal(value.doubleValue());
    }
    throw ConversionException.unrelated();
  }
}
