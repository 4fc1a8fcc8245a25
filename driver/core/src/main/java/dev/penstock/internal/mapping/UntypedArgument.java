package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.ConversionException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A copied argument that cannot be encoded until the server has described its parameter.
 *
 * @param typeName the type that its class declares, if any
 */
record UntypedArgument(Object argument, @Nullable String typeName, long size) {
  static UntypedArgument of(Object value, @Nullable String typeName, TypeSettings settings) {
    Object snapshot = Objects.requireNonNull(ArgumentCopier.snapshot(value, settings));
    if (snapshot instanceof ArgumentSnapshot forms) {
      forms.requireSomeForm();
    }
    return new UntypedArgument(snapshot, typeName, ArgumentCopier.sizeOf(snapshot));
  }

  EncodedArgument as(PgType type) {
    // Text is what the server assumes when nothing in the statement says better.
    if (type.oid == Oids.TEXT && !UserCodecs.canFormat(type, argument)) {
      if (typeName != null) {
        throw new ConversionException(
            "its annotation names the type " + typeName + ", which was not found",
            "Check the name and the search_path");
      } else if (ArgumentSnapshot.classOf(argument) == byte[].class) {
        throw new ConversionException(
            "the SQL implies no type for it, so the server expects text",
            "Cast the placeholder, as in $1::bytea");
      }
    }
    return EncodedArgument.of(type, argument);
  }
}
