package dev.penstock.internal.catalogue;

import dev.penstock.internal.codec.CompositeCodec;
import dev.penstock.internal.codec.Oids;
import dev.penstock.internal.codec.PgType;
import dev.penstock.internal.codec.TypeSettings;
import dev.penstock.internal.codec.base.Codec;
import dev.penstock.internal.codec.number.MoneyCodec;
import dev.penstock.internal.codec.string.EnumCodec;
import dev.penstock.internal.mapping.Columns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The types that one connection has looked up: those that are not built in, and money. For one
 * thread.
 */
public final class Catalogue {
  private final TypeSettings settings;
  private final Map<Integer, PgType> types = new HashMap<>();
  private final Map<String, Integer> oidsByName = new HashMap<>();

  public Catalogue(TypeSettings settings) {
    this.settings = settings;
  }

  /**
   * The query for what a statement needs, or null if it needs nothing. Besides the unknown types,
   * that is all that may have changed: attributes, a parameter's labels, what a name means, and
   * money's format.
   */
  public @Nullable TypeLookup lookUp(Columns columns, int[] parameterOids, List<String> typeNames) {
    Set<Integer> oids = new HashSet<>();
    for (int i = 0; i < columns.count(); i++) {
      int oid = columns.get(i).type.oid;
      if (needsLookup(oid, false)) {
        oids.add(oid);
      }
    }
    for (int oid : parameterOids) {
      if (needsLookup(oid, true)) {
        oids.add(oid);
      }
    }
    List<String> names =
        typeNames.isEmpty()
            ? typeNames
            : typeNames.stream().filter(name -> builtIn(name) == null).toList();
    return oids.isEmpty() && names.isEmpty() ? null : new TypeLookup(this, oids, names);
  }

  private boolean needsLookup(int oid, boolean isParameter) {
    if (Oids.isMoney(oid)) {
      return true;
    } else if (oid == Oids.INFERRED || settings.builtIn.find(oid) != null) {
      return false;
    }
    PgType known = types.get(oid);
    return known == null
        || known
            .withParts()
            .anyMatch(
                part ->
                    part.codec instanceof CompositeCodec
                        || part.codec instanceof MoneyCodec
                        || (isParameter && part.codec instanceof EnumCodec));
  }

  /** The type as it is known now. An unknown one has nothing but its text. */
  public PgType type(int oid) {
    PgType known = types.get(oid);
    return known != null ? known : settings.builtIn.get(oid);
  }

  /** The same columns, in the same formats, with the types that are known here. */
  public Columns resolve(Columns described) {
    return described.map(column -> column.withType(type(column.type.oid)));
  }

  /** The check that a cached statement needs before it runs, if it has composites or money. */
  public @Nullable StaleTypeGuard guard(Columns resolved, PgType[] parameterTypes) {
    List<Codec<?>> changeable = new ArrayList<>();
    for (int i = 0; i < resolved.count(); i++) {
      addChangeable(resolved.get(i).type, changeable);
    }
    for (PgType type : parameterTypes) {
      addChangeable(type, changeable);
    }
    return changeable.isEmpty() ? null : StaleTypeGuard.of(changeable);
  }

  private static void addChangeable(PgType type, List<Codec<?>> changeable) {
    if (type.codec instanceof CompositeCodec || type.codec instanceof MoneyCodec) {
      changeable.add(type.codec);
    }
    type.parts().forEach(part -> addChangeable(part, changeable));
  }

  /** The OID of a type that a value declares, or the one that leaves it to the server. */
  public int oidOf(String typeName) {
    PgType type = builtIn(typeName);
    return type != null ? type.oid : oidsByName.getOrDefault(typeName, Oids.INFERRED);
  }

  /** Takes a name as SQL does: varchar(20) is a varchar, and char is not the one-byte "char". */
  private @Nullable PgType builtIn(String typeName) {
    String plain = typeName.replaceFirst("\\s*\\([\\d\\s,-]*\\)", "");
    return settings.builtIn.find(plain.replaceFirst("(?i)^char(?=$|\\[)", "bpchar"));
  }

  TypeSettings settings() {
    return settings;
  }

  /** Stores a lookup's answers, and forgets the types that it did not find. */
  void update(Set<Integer> asked, Map<Integer, PgType> found, Map<String, Integer> names) {
    types.keySet().removeAll(asked);
    types.putAll(found);
    oidsByName.putAll(names);
  }
}
