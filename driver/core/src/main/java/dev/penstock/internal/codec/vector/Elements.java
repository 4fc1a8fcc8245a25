package dev.penstock.internal.codec.vector;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.type.SparseVector;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.regex.Pattern;

/** The floats of a vector, from an argument or from text. */
final class Elements {
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");

  private Elements() {}

  /** Other numbers round to the nearest float, as they do in the server's casts to a vector. */
  static float[] of(Object argument) {
    if (argument instanceof float[] floats) {
      return floats;
    } else if (argument instanceof SparseVector sparse) {
      return sparse.toArray();
    }
    Object array = argument instanceof Collection<?> numbers ? numbers.toArray() : argument;
    if (!array.getClass().isArray() || array instanceof byte[]) {
      throw notNumbers();
    }
    float[] floats = new float[Array.getLength(array)];
    for (int i = 0; i < floats.length; i++) {
      if (!(Array.get(array, i) instanceof Number number)) {
        throw notNumbers();
      }
      floats[i] = number.floatValue();
    }
    return floats;
  }

  private static ConversionException notNumbers() {
    return new ConversionException(
        "the SQL expects a vector",
        "Pass a float[], a List of numbers without nulls, or a SparseVector");
  }

  static float parse(String text) {
    String number = text.strip();
    // Java would also take "1f", which the server does not.
    if (!DECIMAL.matcher(number).matches()) {
      throw ConversionException.malformed();
    }
    return Float.parseFloat(number);
  }

  /** The parts between commas of a list that must stand in these brackets. */
  static String[] split(String text, String opening, String closing) {
    String list = text.strip();
    if (!list.startsWith(opening) || !list.endsWith(closing)) {
      throw ConversionException.malformed();
    }
    String inside = list.substring(1, list.length() - 1);
    return inside.isBlank() ? new String[0] : inside.split(",", -1);
  }
}
