package dev.penstock.pgadba;

import java.nio.charset.Charset;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;
import org.postgresql.adba.PgSessionDbProperty;

/** What a session shows under pgAdba's keys: the properties given, and the server's settings. */
final class Shown {
  /** Fills its value with the server's settings, as a part of the attach. */
  enum Reader implements SessionProperty {
    SERVER_REPORT;

    @Override
    public Class<?> range() {
      return Shown.class;
    }

    @Override
    public @Nullable Object defaultValue() {
      return null;
    }

    /** This keeps it out of {@code getProperties()}. */
    @Override
    public boolean isSensitive() {
      return true;
    }

    @Override
    public boolean configureOperation(OperationGroup<?, ?> group, @Nullable Object value) {
      ((Shown) Objects.requireNonNull(value)).ask(group);
      return true;
    }
  }

  private static final String QUERY =
      Stream.of(PgSessionDbProperty.values())
          .map(key -> "pg_catalog.current_setting('" + key + "')")
          .collect(Collectors.joining(", ", "select ", ""));

  private final Map<SessionProperty, Object> values;

  Shown(Map<SessionProperty, Object> given) {
    values = new ConcurrentHashMap<>(given);
  }

  Map<SessionProperty, Object> beside(Map<SessionProperty, Object> drivers) {
    Map<SessionProperty, Object> all = new LinkedHashMap<>(drivers);
    all.putAll(values);
    return Collections.unmodifiableMap(all);
  }

  @SuppressWarnings("NullAway") // the operation has no result
  private <S> void ask(OperationGroup<S, ?> group) {
    group
        .<S>rowOperation(QUERY)
        .collect(
            Collector.<Result.RowColumn, Shown, S>of(
                () -> this, Shown::read, (one, other) -> one, done -> null))
        .submit();
  }

  private void read(Result.RowColumn row) {
    int column = 1;
    for (PgSessionDbProperty key : PgSessionDbProperty.values()) {
      String setting = Objects.requireNonNull(row.at(column++).get(String.class));
      String charset = setting.replace("WIN", "windows-");
      if (key.range() == String.class) {
        values.put(key, setting);
      } else if (Charset.isSupported(charset)) {
        values.put(key, Charset.forName(charset));
      }
    }
  }
}
