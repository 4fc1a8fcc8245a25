package dev.penstock.internal.codec.string;

import dev.penstock.internal.codec.base.ConversionException;
import java.util.List;
import java.util.stream.IntStream;

/** An enum, whose text and binary forms are both its label. */
public final class EnumCodec extends TextCodec {
  private final List<String> labels;

  public EnumCodec(List<String> labels) {
    this.labels = labels;
  }

  /** The index of the one name that is equal, or else equal but for case. Otherwise -1. */
  public static int match(List<String> names, String wanted) {
    int exact = names.indexOf(wanted);
    if (exact >= 0) {
      return exact;
    }
    int[] near =
        IntStream.range(0, names.size())
            .filter(i -> names.get(i).equalsIgnoreCase(wanted))
            .toArray();
    return near.length == 1 ? near[0] : -1;
  }

  @Override
  public String accept(Object argument) {
    if (!(argument instanceof Enum<?> constant)) {
      throw new ConversionException("the SQL expects an enum", "Pass a Java enum or a String");
    }
    int index = match(labels, constant.name());
    if (index < 0) {
      throw new ConversionException(
          "the constant matches none of the labels "
              + labels
              + ", or several that differ only in case",
          "Rename the constant, or add the label with ALTER TYPE");
    }
    return labels.get(index);
  }
}
