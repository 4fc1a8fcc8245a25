package dev.penstock.internal.codec;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A frozen argument that waits for the server's type of its parameter.
 *
 * @param typeName the type that its class declares, if any
 */
record Deferred(Object argument, @Nullable String typeName, long size) {
  static Deferred of(Object value, @Nullable String typeName, TypeSettings settings) {
    Object frozen = Objects.requireNonNull(Freezer.freeze(value, settings));
    if (frozen instanceof Frozen forms) {
      forms.requireSomeForm();
    }
    return new Deferred(frozen, typeName, Freezer.sizeOf(frozen));
  }

  Encoded as(PgType type) {
    // Text is what the server assumes when nothing in the statement says better.
    if (type.oid == Oids.TEXT && !UserCodecs.canFormat(type, argument)) {
      if (typeName != null) {
        throw new Mismatch(
            "its annotation names the type "
                + typeName
                + ", which was not found; check the name and the search_path");
      } else if (Frozen.classOf(argument) == byte[].class) {
        throw new Mismatch("the server takes it as text; cast it, as in $1::bytea");
      }
    }
    return Encoded.of(type, argument);
  }
}
