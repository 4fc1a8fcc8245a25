package dev.penstock.internal.codec;

import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Arrays;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of one execution. Each is checked and frozen as it is set. Indexes count from 0.
 */
public final class Parameters implements Frontend.Values {
  /** The protocol counts parameters in 16 bits. */
  public static final int MAX_COUNT = 65_535;

  /** The hint for an oid, for which ADBA has no name. */
  public static final SqlType OID = PgType.OID;

  private static final Object[] EMPTY = {};

  /** A type and a value for each parameter. One array halves the garbage of a short query. */
  private @Nullable Object[] slots = EMPTY;

  private int count;
  private long size;

  /**
   * Sets a parameter, to the hinted type or else to the one that goes with its class.
   *
   * @throws ClassCastException if the value cannot become that type exactly
   */
  public Parameters set(int index, @Nullable Object value, @Nullable SqlType hint) {
    try {
      PgType type = PgType.ofParameter(value, hint);
      put(index, type, value == null ? null : type.codec.accept(value));
      return this;
    } catch (Mismatch e) {
      throw new ClassCastException(
          "Cannot send parameter $%s (%s)%s: %s."
              .formatted(
                  index + 1,
                  value == null ? "null" : value.getClass().getTypeName(),
                  hint == null ? "" : " as " + hint.getName(),
                  e.getMessage()));
    }
  }

  /** Marks a parameter as set, to an untyped NULL until its value is known. */
  public void reserve(int index) {
    put(index, PgType.OTHER, null);
  }

  private void put(int index, PgType type, @Nullable Object value) {
    if (2 * index >= slots.length) {
      slots = Arrays.copyOf(slots, Math.max(2 * index + 2, 2 * slots.length));
    }
    size += sizeOf(type, value) - sizeOf(type(index), slots[2 * index + 1]);
    slots[2 * index] = type;
    slots[2 * index + 1] = value;
    count = Math.max(count, index + 1);
  }

  private static int sizeOf(PgType type, @Nullable Object value) {
    return value == null ? 0 : type.codec.size(value);
  }

  public boolean isSet(int index) {
    return index < count && slots[2 * index] != null;
  }

  public boolean isNull(int index) {
    return slots[2 * index + 1] == null;
  }

  /** Whether a type keeps any text just as it is given. */
  public static boolean isText(int oid) {
    return oid == PgType.TEXT.oid || oid == PgType.VARCHAR.oid;
  }

  /** One more than the highest index that is set. */
  public int count() {
    return count;
  }

  /** Roughly how many bytes the values take. */
  public long size() {
    return size;
  }

  /** The types to declare in a Parse. */
  public int[] oids() {
    int[] oids = new int[count];
    Arrays.setAll(oids, i -> type(i).oid);
    return oids;
  }

  /** Whether these are exactly the types of {@link #oids}. */
  public boolean hasTypes(int[] oids) {
    return matches(oids, false);
  }

  /** Like {@link #hasTypes}, but an untyped NULL goes with any type. */
  public boolean suits(int[] oids) {
    return matches(oids, true);
  }

  private boolean matches(int[] oids, boolean lenient) {
    if (oids.length != count) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      int oid = type(i).oid;
      if (oid != oids[i] && !(lenient && oid == 0 && isNull(i))) {
        return false;
      }
    }
    return true;
  }

  /** A hash of the types alone. */
  public int typesHash() {
    int hash = 0;
    for (int i = 0; i < count; i++) {
      hash = 31 * hash + type(i).oid;
    }
    return hash;
  }

  @Override
  public void write(WireBuffer out) {
    out.int16(count);
    for (int i = 0; i < count; i++) {
      out.int16(type(i).codec.isBinary() ? 1 : 0);
    }
    out.int16(count);
    for (int i = 0; i < count; i++) {
      type(i).write(slots[2 * i + 1], out);
    }
  }

  private PgType type(int index) {
    return slots[2 * index] instanceof PgType type ? type : PgType.OTHER;
  }
}
