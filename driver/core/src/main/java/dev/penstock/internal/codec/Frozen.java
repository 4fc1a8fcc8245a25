package dev.penstock.internal.codec;

import dev.penstock.type.TypeCodec;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * An argument that could not be copied as itself, in each form that the server's type may call for.
 * A form that could not be made throws when it is asked for.
 *
 * @param content its elements, its pairs or its {@link Struct.Values}, frozen in turn
 * @param texts what the application's codecs for its class make of it
 */
record Frozen(
    Class<?> type,
    Supplier<Object> content,
    Map<TypeCodec<?>, Supplier<String>> texts,
    Supplier<String> json,
    long size) {

  /** The content of an object whose inside is the JSON mapper's or a codec's business. */
  static final class Opaque {}

  /** Fails now if no type of the server's could take it. */
  void requireSomeForm() {
    if (type == Object.class) {
      throw new Mismatch("a plain Object has no value to send");
    } else if (texts.isEmpty() && peek(this) instanceof Opaque) {
      Objects.requireNonNull(json.get());
    }
  }

  static Class<?> classOf(Object argument) {
    return argument instanceof Frozen frozen ? frozen.type : argument.getClass();
  }

  /** An argument for a codec: the copy inside, unless it means nothing without its class. */
  static Object open(Object argument) {
    return argument instanceof Frozen frozen && !(frozen.content.get() instanceof Struct.Values)
        ? frozen.content.get()
        : argument;
  }

  /** Like {@link #open}, but leaves a failure for later, when another form may turn out to do. */
  static Object peek(Object argument) {
    try {
      return open(argument);
    } catch (Mismatch e) {
      return argument;
    }
  }
}
