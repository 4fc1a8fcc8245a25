package dev.penstock.internal.codec;

import dev.penstock.type.Range;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Takes the application's records apart. */
public final class Records {
  private Records() {}

  /** The driver's own value types are records too, but each is one value. */
  static boolean isOwn(Class<?> record) {
    return record.getPackage() == Range.class.getPackage();
  }

  /**
   * A record's components, in order, or else the value alone. A record with a codec is one value.
   *
   * @throws ClassCastException if the record cannot be read
   */
  public static @Nullable Object[] spread(@Nullable Object value, TypeSettings settings) {
    if (!(value instanceof Record)
        || settings.hasCodecFor(value.getClass())
        || isOwn(value.getClass())) {
      return new @Nullable Object[] {value};
    }
    try {
      Struct struct = Struct.of(value.getClass());
      @Nullable Object[] components = new Object[struct.members.size()];
      Arrays.setAll(components, i -> struct.get(value, i));
      return components;
    } catch (Mismatch e) {
      throw new ClassCastException("Cannot send a record: " + e.getMessage() + ".");
    }
  }
}
