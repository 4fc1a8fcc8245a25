package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.type.NullForMissingAttributes;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Maps composite values to records and other classes, and back, by their attributes' names. */
final class Composites {
  /**
   * For each class that was sent as a composite with these attributes, the one that each member
   * fills.
   */
  private static final ClassValue<Map<List<String>, int[]>> FILLED =
      new ClassValue<>() {
        @Override
        protected Map<List<String>, int[]> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private Composites() {}

  static Converter reader(CompositeCodec codec, Type target) {
    MappedClass mapped = MappedClass.of(JavaTypes.raw(target));
    int[] attributes = attributesOf(mapped, codec.names);
    Converter members = byPosition(target, i -> codec.parts().get(attributes[i]));
    return value ->
        members.convert(Arrays.stream(attributes).mapToObj(i -> ((Object[]) value)[i]).toArray());
  }

  /** Makes objects of Object[]s, each with a value of the given type for each member. */
  static Converter byPosition(Type target, IntFunction<PgType> types) {
    MappedClass mapped = MappedClass.of(JavaTypes.raw(target));
    Function<@Nullable Object[], Object> factory = mapped.factory().fromArray();
    ValueMapper[] mappers = new ValueMapper[mapped.members.size()];
    Arrays.setAll(
        mappers,
        i ->
            new ValueMapper(
                types.apply(i), JavaTypes.resolve(mapped.members.get(i).type(), target)));
    return value -> {
      @Nullable Object[] values = (Object[]) value;
      for (int i = 0; i < mappers.length; i++) {
        try {
          values[i] = mappers[i].read(values[i]);
        } catch (ConversionException e) {
          throw e.inside(mapped.describe(i));
        }
      }
      return factory.apply(values);
    };
  }

  /** The attributes' values, in order. */
  static @Nullable Object[] toValue(CompositeCodec codec, Object argument) {
    Class<?> javaType = ArgumentSnapshot.classOf(argument);
    if (!MappedClass.isSendable(javaType)) {
      throw new ConversionException(
          "the SQL expects a composite value", "Pass a record, or a class with @SqlStruct");
    }
    MappedClass mapped = MappedClass.of(javaType);
    int[] attributes =
        FILLED.get(javaType).computeIfAbsent(codec.names, names -> attributesToFill(mapped, names));
    @Nullable Object[] values = new Object[codec.names.size()];
    for (int i = 0; i < attributes.length; i++) {
      try {
        values[attributes[i]] =
            ArgumentValues.of(
                codec.parts().get(attributes[i]), ArgumentSnapshot.member(mapped, argument, i));
      } catch (ConversionException e) {
        throw e.inside(mapped.describe(i));
      }
    }
    return values;
  }

  private static int[] attributesToFill(MappedClass mapped, List<String> names) {
    int[] attributes = attributesOf(mapped, names);
    List<String> missing = new ArrayList<>(names);
    Arrays.stream(attributes).mapToObj(names::get).forEach(missing::remove);
    if (!missing.isEmpty() && !mapped.type.isAnnotationPresent(NullForMissingAttributes.class)) {
      throw new ConversionException(
          "%s has no component for %s, which would be erased"
              .formatted(mapped.type.getSimpleName(), String.join(", ", missing)),
          "Add what it lacks, or annotate it with @NullForMissingAttributes to send NULL");
    }
    return attributes;
  }

  private static int[] attributesOf(MappedClass mapped, List<String> names) {
    return mapped.indexesIn(names, "attribute", "the type has");
  }
}
