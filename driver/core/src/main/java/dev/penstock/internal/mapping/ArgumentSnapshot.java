package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.type.TypeCodec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state of a mutable argument when it was passed. The parameter's type is not known until the
 * server describes it, so this holds each form that may be needed: structure, JSON and a codec's
 * text. A form that could not be made throws when it is asked for.
 *
 * @param content its elements, its pairs or its {@link Members}, each copied in turn
 * @param texts what the application's codecs for its class make of it
 */
record ArgumentSnapshot(
    Class<?> type,
    Supplier<Object> content,
    Map<TypeCodec<?>, Supplier<String>> texts,
    Supplier<String> json,
    long size) {

  /** The content of an object that only the JSON mapper or a TypeCodec can convert. */
  static final class Opaque {}

  /** The content of a record or another mapped class: its members' values when it was copied. */
  record Members(List<@Nullable Object> values) {}

  /** A member's value in an object of a mapped class, or in a snapshot of one. */
  static @Nullable Object member(MappedClass mapped, Object owner, int index) {
    return owner instanceof ArgumentSnapshot snapshot
        ? snapshot.members().get(index)
        : mapped.get(owner, index);
  }

  List<@Nullable Object> members() {
    return ((Members) content.get()).values();
  }

  /** Fails now if no type of the server's could take it. */
  void requireSomeForm() {
    if (type == Object.class) {
      throw new ConversionException("a plain Object has no value to send", "Pass null for NULL");
    } else if (texts.isEmpty() && peek(this) instanceof Opaque) {
      Objects.requireNonNull(json.get());
    }
  }

  static Class<?> classOf(Object argument) {
    return argument instanceof ArgumentSnapshot snapshot ? snapshot.type : argument.getClass();
  }

  /** An argument for a codec: the copy inside, unless it means nothing without its class. */
  static Object open(Object argument) {
    return argument instanceof ArgumentSnapshot snapshot
            && !(snapshot.content.get() instanceof Members)
        ? snapshot.content.get()
        : argument;
  }

  /** False for a snapshot whose content could not be copied. */
  static boolean isUsable(Object argument) {
    try {
      open(argument);
      return true;
    } catch (ConversionException e) {
      return false;
    }
  }

  /** Like {@link #open}, but leaves a failure for later, when another form may turn out to do. */
  static Object peek(Object argument) {
    try {
      return open(argument);
    } catch (ConversionException e) {
      return argument;
    }
  }
}
