package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.mapping.reflect.MappedClass;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Takes the application's records apart. */
public final class Records {
  private Records() {}

  /**
   * A record's components, in order, or else the value alone. A record with a codec is one value.
   *
   * @throws ConversionException if the record cannot be read
   */
  public static @Nullable Object[] spread(@Nullable Object value, TypeSettings settings) {
    if (!(value instanceof Record)
        || settings.hasCodecFor(value.getClass())
        || MappedClass.isDriverType(value.getClass())) {
      return new @Nullable Object[] {value};
    }
    try {
      MappedClass mapped = MappedClass.of(value.getClass());
      @Nullable Object[] components = new Object[mapped.members.size()];
      Arrays.setAll(components, i -> mapped.get(value, i));
      return components;
    } catch (ConversionException e) {
      throw e.about("Cannot send " + value.getClass().getSimpleName());
    }
  }
}
