package dev.penstock.internal.protocol;

import dev.penstock.internal.mapping.Parameters;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which statements may be named behind PgBouncer. It keeps one prepared statement for each text and
 * list of declared types, and gives that to every client, whenever and for whom it was prepared. So
 * a type that the server inferred then may be wrong now, and a named statement declares all types.
 */
final class PoolerNaming {
  private final SchemaVersion schema;
  private final int capacity;
  private final Set<String> outdated = new LinkedHashSet<>();

  /** The types that the server inferred when it last parsed a text without a name. */
  private final Map<StatementCache.Key, int[]> inferred = new LinkedHashMap<>();

  PoolerNaming(SchemaVersion schema, int capacity) {
    this.schema = schema;
    this.capacity = capacity;
  }

  /** The types to declare for a named statement, or null if it must go without a name. */
  int @Nullable [] typesToDeclare(StatementCache.Key key, Parameters parameters) {
    int[] types = parameters.oids();
    int[] known = inferred.get(key);
    for (int i = 0; i < types.length; i++) {
      if (types[i] == 0) {
        // Text is the only type that is sure to keep a String as it is.
        if (known == null || parameters.isDeferred() || !Parameters.isText(known[i])) {
          return null;
        }
        types[i] = known[i];
      }
    }
    inferred.remove(key);
    // After DDL, any statement that PgBouncer holds may name what is now hidden.
    return outdated.contains(key.sql()) || schema.hasSeenDdl() ? null : types;
  }

  void onInferred(StatementCache.Key key, int[] types) {
    inferred.put(key, types);
    trim(inferred.keySet());
  }

  void forgetInferred() {
    inferred.clear();
  }

  /** PgBouncer's statement for this text has failed, and a new name would get the same one. */
  void onOutdated(String sql) {
    outdated.add(sql);
    trim(outdated);
  }

  private void trim(Set<?> oldestFirst) {
    if (oldestFirst.size() > capacity) {
      oldestFirst.remove(oldestFirst.iterator().next());
    }
  }
}
