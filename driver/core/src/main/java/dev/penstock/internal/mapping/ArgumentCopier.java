package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.DefaultTypes;
import dev.penstock.internal.codec.RangeValue;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.internal.mapping.reflect.JavaTypes;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.internal.mapping.reflect.Wrapper;
import dev.penstock.type.BoundedArray;
import dev.penstock.type.Json;
import dev.penstock.type.Range;
import dev.penstock.type.SparseVector;
import dev.penstock.type.TypeCodec;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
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
final class ArgumentCopier {
  private static final int DEEPEST = 100;

  /**
   * Aborts the whole copy, not one branch: with a cycle, the other branches would never end either.
   */
  private static final class TooDeep extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final TypeSettings settings;
  private int depth;

  private ArgumentCopier(TypeSettings settings) {
    this.settings = settings;
  }

  /**
   * The argument itself if it is immutable, or else a copy that means the same, or an {@link
   * ArgumentSnapshot}.
   */
  static @Nullable Object snapshot(@Nullable Object argument, TypeSettings settings) {
    if (argument == null || (isImmutable(argument) && !settings.hasCodecForBuiltIn(argument))) {
      return argument;
    } else if (argument instanceof byte[] bytes && settings.hasRawBinary()) {
      // These may be a bytea or a custom type's bytes: only the server knows.
      return new ArgumentCopier(settings).inEveryForm(bytes, bytes::clone);
    }
    try {
      return new ArgumentCopier(settings).copy(argument);
    } catch (TooDeep e) {
      return new ArgumentCopier(settings)
          .inEveryForm(
              argument,
              failing(new ConversionException("it is nested too deeply, or contains itself")));
    }
  }

  private static boolean isImmutable(Object value) {
    return value instanceof String
        || (DefaultTypes.isScalar(value.getClass()) && !(value instanceof byte[]))
        || value instanceof Enum<?>
        || value instanceof SparseVector
        || value instanceof ArgumentSnapshot;
  }

  /** Roughly how many bytes a copied argument takes, for the limit on queued work. */
  static long sizeOf(@Nullable Object value) {
    if (value instanceof ArgumentSnapshot snapshot) {
      return snapshot.size();
    } else if (value instanceof String text) {
      return 4L + text.length();
    } else if (value instanceof byte[] bytes) {
      return 4L + bytes.length;
    } else if (value instanceof SparseVector sparse) {
      return 8L * sparse.indexes().length;
    } else if (value instanceof Object[] array) {
      return sizeOf(Arrays.asList(array));
    } else if (value instanceof Collection<?> collection) {
      return collection.stream().mapToLong(ArgumentCopier::sizeOf).sum();
    } else if (value instanceof Map<?, ?> map) {
      return sizeOf(map.keySet()) + sizeOf(map.values());
    } else if (value instanceof ArgumentSnapshot.Members members) {
      return sizeOf(members.values());
    }
    return value != null && value.getClass().isArray() ? 8L * Array.getLength(value) : 16;
  }

  private @Nullable Object copy(@Nullable Object value) {
    if (value == null) {
      return null;
    } else if (isImmutable(value)) {
      return settings.hasCodecForBuiltIn(value) ? inEveryForm(value, () -> value) : value;
    } else if (++depth > DEEPEST) {
      throw new TooDeep();
    }
    Object copy;
    try {
      copy = copyContent(value);
    } catch (ConversionException e) {
      return inEveryForm(value, failing(e));
    } finally {
      depth--;
    }
    return meansTheSame(value, copy) ? copy : inEveryForm(value, () -> copy);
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
      RangeValue bounds = RangeValue.of(range).map(this::copy);
      return bounds.lower() == range.lower() && bounds.upper() == range.upper() ? value : bounds;
    } else if (value instanceof BoundedArray<?> bounded) {
      return new BoundedArray<>(
          ArgumentSnapshot.open(Objects.requireNonNull(copy(bounded.elements()))),
          bounded.lowerBounds());
    }
    if (MappedClass.isSendable(type) && type != Json.class) {
      return copyMembers(value);
    }
    Wrapper wrapper = Wrapper.of(type);
    return wrapper == null
        ? new ArgumentSnapshot.Opaque()
        : new ArgumentSnapshot.Members(Collections.singletonList(copy(wrapper.unwrap(value))));
  }

  private Object copyMembers(Object value) {
    MappedClass mapped = MappedClass.of(value.getClass());
    List<@Nullable Object> members = new ArrayList<>();
    for (int i = 0; i < mapped.members.size(); i++) {
      members.add(mapped.get(value, i));
    }
    List<@Nullable Object> copies = copyAll(members);
    return mapped.type.isRecord() && areSame(copies, members)
        ? value
        : new ArgumentSnapshot.Members(copies);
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
  private boolean meansTheSame(Object value, Object copy) {
    if (copy == value) {
      return true;
    } else if (settings.hasCodecFor(value.getClass())) {
      return false;
    } else if (copy instanceof Object[] array) {
      return hasNoSnapshots(Arrays.asList(array));
    } else if (copy instanceof Collection<?> items) {
      return JavaTypes.isFromJdk(value.getClass()) && hasNoSnapshots(items);
    } else if (copy instanceof Map<?, ?> map) {
      return JavaTypes.isFromJdk(value.getClass())
          && hasNoSnapshots(map.keySet())
          && hasNoSnapshots(map.values());
    }
    return !(copy instanceof ArgumentSnapshot.Opaque
        || copy instanceof RangeValue
        || copy instanceof ArgumentSnapshot.Members);
  }

  private static boolean hasNoSnapshots(Collection<?> items) {
    return items.stream()
        .map(item -> item instanceof Optional<?> optional ? optional.orElse(null) : item)
        .noneMatch(ArgumentSnapshot.class::isInstance);
  }

  private ArgumentSnapshot inEveryForm(Object value, Supplier<Object> content) {
    Map<TypeCodec<?>, Supplier<String>> texts = new HashMap<>();
    for (TypeCodec<?> codec : settings.codecs()) {
      if (codec.javaType().isInstance(value)) {
        texts.put(codec, now(() -> UserCodecs.format(codec, value)));
      }
    }
    Supplier<Object> copy = now(content);
    Supplier<String> json = now(() -> JsonMapping.of(value, settings));
    long size = Math.max(sizeOfForm(copy), sizeOfForm(json));
    return new ArgumentSnapshot(value.getClass(), copy, texts, json, size);
  }

  private static long sizeOfForm(Supplier<?> form) {
    try {
      return sizeOf(form.get());
    } catch (ConversionException e) {
      return 0;
    }
  }

  /** Converts now, and returns a supplier of the result, or one that throws the failure. */
  private static <T> Supplier<T> now(Supplier<T> form) {
    try {
      T made = form.get();
      return () -> made;
    } catch (ConversionException e) {
      return failing(e);
    }
  }

  private static <T> Supplier<T> failing(ConversionException reason) {
    return () -> {
      throw reason;
    };
  }
}
