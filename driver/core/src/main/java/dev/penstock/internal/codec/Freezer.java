package dev.penstock.internal.codec;

import dev.penstock.type.BoundedArray;
import dev.penstock.type.Json;
import dev.penstock.type.Range;
import dev.penstock.type.TypeCodec;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies an argument whose type is not yet known, so that later changes to it change nothing. */
final class Freezer {
  private static final int DEEPEST = 100;

  /** Ends the whole copy. Carrying on elsewhere would take for ever if the argument is a cycle. */
  private static final class TooDeep extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final TypeSettings settings;
  private int depth;

  private Freezer(TypeSettings settings) {
    this.settings = settings;
  }

  /** The argument itself if it is immutable, or else a copy that means the same, or a Frozen. */
  static @Nullable Object freeze(@Nullable Object argument, TypeSettings settings) {
    if (argument == null || (isImmutable(argument) && !settings.remaps(argument))) {
      return argument;
    } else if (argument instanceof byte[] bytes && settings.hasRawBinary()) {
      // These may be a bytea or a custom type's bytes: only the server knows.
      return new Freezer(settings).frozen(bytes, bytes::clone);
    }
    try {
      return new Freezer(settings).copy(argument);
    } catch (TooDeep e) {
      return new Freezer(settings)
          .frozen(argument, failing(new Mismatch("it is nested too deeply, or contains itself")));
    }
  }

  private static boolean isImmutable(Object value) {
    return value instanceof String
        || (NaturalTypes.isScalar(value.getClass()) && !(value instanceof byte[]))
        || value instanceof Enum<?>
        || value instanceof Frozen;
  }

  /** Roughly what a frozen argument weighs in a queue. */
  static long sizeOf(@Nullable Object value) {
    if (value instanceof Frozen frozen) {
      return frozen.size();
    } else if (value instanceof String text) {
      return 4L + text.length();
    } else if (value instanceof byte[] bytes) {
      return 4L + bytes.length;
    } else if (value instanceof Object[] array) {
      return sizeOf(Arrays.asList(array));
    } else if (value instanceof Collection<?> collection) {
      return collection.stream().mapToLong(Freezer::sizeOf).sum();
    } else if (value instanceof Map<?, ?> map) {
      return sizeOf(map.keySet()) + sizeOf(map.values());
    } else if (value instanceof Struct.Values values) {
      return sizeOf(values.members());
    }
    return value != null && value.getClass().isArray() ? 8L * Array.getLength(value) : 16;
  }

  private @Nullable Object copy(@Nullable Object value) {
    if (value == null) {
      return null;
    } else if (isImmutable(value)) {
      return settings.remaps(value) ? frozen(value, () -> value) : value;
    } else if (++depth > DEEPEST) {
      throw new TooDeep();
    }
    Object copy;
    try {
      copy = copyContent(value);
    } catch (Mismatch e) {
      return frozen(value, failing(e));
    } finally {
      depth--;
    }
    return standsFor(value, copy) ? copy : frozen(value, () -> copy);
  }

  @SuppressWarnings("ReferenceEquality") // what is immutable is not copied
  private Object copyContent(Object value) {
    Class<?> type = value.getClass();
    if (value instanceof CharSequence) {
      return value.toString();
    } else if (value instanceof Object[] array) {
      Object[] items = copyAll(Arrays.asList(array)).toArray();
      boolean fits =
          Stream.of(items).allMatch(item -> item == null || type.componentType().isInstance(item));
      return fits ? Arrays.copyOf(items, items.length, array.getClass()) : items;
    } else if (type.isArray()) {
      Object array = Array.newInstance(type.componentType(), Array.getLength(value));
      System.arraycopy(value, 0, array, 0, Array.getLength(value));
      return array;
    } else if (value instanceof Collection<?> collection) {
      List<@Nullable Object> items = copyAll(collection);
      boolean immutable = type.getName().startsWith("java.util.ImmutableCollections$");
      return immutable && areSame(items, collection) ? value : items;
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> pairs = new LinkedHashMap<>();
      map.forEach((key, each) -> pairs.put(copy(key), copy(each)));
      return pairs;
    } else if (value instanceof Optional<?> optional) {
      Object held = copy(optional.orElse(null));
      return held == optional.orElse(null) ? value : Optional.ofNullable(held);
    } else if (value instanceof Range<?> range) {
      Span span = Span.of(range).map(this::copy);
      return span.lower() == range.lower() && span.upper() == range.upper() ? value : span;
    } else if (value instanceof BoundedArray<?> bounded) {
      return new BoundedArray<>(
          Frozen.open(Objects.requireNonNull(copy(bounded.elements()))), bounded.lowerBounds());
    }
    return Struct.isStruct(type) && type != Json.class ? copyStruct(value) : new Frozen.Opaque();
  }

  private Object copyStruct(Object value) {
    Struct struct = Struct.of(value.getClass());
    List<@Nullable Object> members = new ArrayList<>();
    for (int i = 0; i < struct.members.size(); i++) {
      members.add(struct.get(value, i));
    }
    List<@Nullable Object> copies = copyAll(members);
    return struct.type.isRecord() && areSame(copies, members) ? value : new Struct.Values(copies);
  }

  private List<@Nullable Object> copyAll(Collection<?> items) {
    List<@Nullable Object> copies = new ArrayList<>(items.size());
    items.forEach(item -> copies.add(copy(item)));
    return copies;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean areSame(List<@Nullable Object> copies, Collection<?> originals) {
    int index = 0;
    for (Object original : originals) {
      if (copies.get(index++) != original) {
        return false;
      }
    }
    return true;
  }

  /** Whether a JSON mapper and the codecs would make the same of the copy as of the value. */
  @SuppressWarnings("ReferenceEquality")
  private boolean standsFor(Object value, Object copy) {
    if (copy == value) {
      return true;
    } else if (settings.hasCodecFor(value.getClass())) {
      return false;
    } else if (copy instanceof Object[] array) {
      return noneFrozen(Arrays.asList(array));
    } else if (copy instanceof Collection<?> items) {
      return isFromJdk(value) && noneFrozen(items);
    } else if (copy instanceof Map<?, ?> map) {
      return isFromJdk(value) && noneFrozen(map.keySet()) && noneFrozen(map.values());
    }
    return !(copy instanceof Frozen.Opaque
        || copy instanceof Span
        || copy instanceof Struct.Values);
  }

  private static boolean isFromJdk(Object value) {
    return value.getClass().getName().startsWith("java.");
  }

  private static boolean noneFrozen(Collection<?> items) {
    return items.stream()
        .map(item -> item instanceof Optional<?> optional ? optional.orElse(null) : item)
        .noneMatch(Frozen.class::isInstance);
  }

  private Frozen frozen(Object value, Supplier<Object> content) {
    Map<TypeCodec<?>, Supplier<String>> texts = new HashMap<>();
    for (TypeCodec<?> codec : settings.codecs()) {
      if (codec.javaType().isInstance(value)) {
        texts.put(codec, now(() -> UserCodecs.format(codec, value)));
      }
    }
    Supplier<Object> copy = now(content);
    Supplier<String> json = now(() -> JsonText.of(value, settings));
    long size = Math.max(sizeOfForm(copy), sizeOfForm(json));
    return new Frozen(value.getClass(), copy, texts, json, size);
  }

  private static long sizeOfForm(Supplier<?> form) {
    try {
      return sizeOf(form.get());
    } catch (Mismatch e) {
      return 0;
    }
  }

  /** Makes a form at once, and keeps it or the reason why there is none. */
  private static <T> Supplier<T> now(Supplier<T> form) {
    try {
      T made = form.get();
      return () -> made;
    } catch (Mismatch e) {
      return failing(e);
    }
  }

  private static <T> Supplier<T> failing(Mismatch reason) {
    return () -> {
      throw reason;
    };
  }
}
