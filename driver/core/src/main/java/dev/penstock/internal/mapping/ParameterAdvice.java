package dev.penstock.internal.mapping;

import dev.penstock.internal.codec.ArrayCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.sql.PlaceholderUses.Place;
import dev.penstock.internal.sql.Sql;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says what to write when the server cannot make sense of a parameter's type. */
public final class ParameterAdvice {
  private static final String UNDEFINED_FUNCTION = "42883";

  /** ambiguous_function, ambiguous_parameter and indeterminate_datatype. */
  private static final Set<String> UNKNOWN_TYPE = Set.of("42725", "42P08", "42P18");

  /** It reports an unknown polymorphic type under the general state datatype_mismatch. */
  private static final String POLYMORPHISM_ROUTINE = "enforce_generic_type_consistency";

  private ParameterAdvice() {}

  /** What to append to the message of an ErrorResponse with these fields. Most get nothing. */
  public static String on(Map<Character, String> error, Sql sql, Parameters parameters) {
    String state = error.getOrDefault('C', "");
    if (UNKNOWN_TYPE.contains(state) || POLYMORPHISM_ROUTINE.equals(error.get('R'))) {
      return onUnknownType(parameters);
    } else if (!state.equals(UNDEFINED_FUNCTION)) {
      return "";
    }
    return sql.placeholderUses().unusual().stream()
        .filter(uses -> uses.all().contains(Place.IN_LIST) && uses.index() < parameters.count())
        .filter(uses -> parameters.type(uses.index()).codec instanceof ArrayCodec)
        .map(uses -> ". " + forList(uses.index()) + ".")
        .findFirst()
        .orElse("");
  }

  private static String onUnknownType(Parameters parameters) {
    int[] untyped =
        IntStream.range(0, parameters.count())
            .filter(i -> parameters.type(i).oid == Oids.INFERRED)
            .limit(5)
            .toArray();
    if (untyped.length == 0) {
      return "";
    }
    String casts =
        Arrays.stream(untyped)
            .mapToObj(i -> "$" + (i + 1) + "::" + likelyType(parameters.value(i)))
            .collect(Collectors.joining(" or "));
    return ". Cast the placeholder to the type that is meant, as in " + casts + ".";
  }

  private static String likelyType(@Nullable Object value) {
    if (value instanceof UntypedArgument untyped) {
      return untyped.likelyType();
    }
    return value instanceof EncodedArgument ? "jsonb" : "text";
  }

  static String forList(int index) {
    return "A List or array is one value, so write \"= any($%1$s)\" for \"in ($%1$s)\", and \"<> all($%1$s)\" for \"not in\""
        .formatted(index + 1);
  }
}
