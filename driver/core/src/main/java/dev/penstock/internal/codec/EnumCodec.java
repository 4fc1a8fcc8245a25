package dev.penstock.internal.codec;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An enum, whose text and binary forms are both its label. */
final class EnumCodec extends TextCodec {
  private final List<String> labels;

  EnumCodec(List<String> labels) {
    this.labels = labels;
  }

  /** The index of the one name that is equal, or else equal but for case. Otherwise -1. */
  private static int match(List<String> names, String wanted) {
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

  /** Reads a label, or any other text, as a constant of a Java enum. */
  static Converter reader(Class<?> javaEnum) {
    Object[] constants = javaEnum.getEnumConstants();
    List<String> names = Stream.of(constants).map(each -> ((Enum<?>) each).name()).toList();
    Map<Object, Object> matched = new ConcurrentHashMap<>();
    Function<Object, Object> find =
        label -> {
          int index = match(names, (String) label);
          if (index < 0) {
            throw new Mismatch("the value matches no single one of the constants " + names);
          }
          return constants[index];
        };
    return label -> matched.computeIfAbsent(label, find);
  }

  @Override
  public String accept(Object argument) {
    if (!(argument instanceof Enum<?> constant)) {
      throw new Mismatch("it takes a Java enum or a String");
    }
    int index = match(labels, constant.name());
    if (index < 0) {
      throw new Mismatch("the constant matches no single one of the labels " + labels);
    }
    return labels.get(index);
  }
}
