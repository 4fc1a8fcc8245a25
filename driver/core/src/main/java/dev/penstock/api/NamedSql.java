package dev.penstock.api;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.mapping.reflect.MappedClass;
import dev.penstock.internal.mapping.reflect.NamedValues;
import dev.penstock.internal.sql.Template;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * SQL whose parameters have names, such as {@code :sku}. They are filled from a record's
 * components, a bean's getters and public fields, or a Map's keys. A component {@code onHand} fills
 * {@code :onHand} or {@code :on_hand}, and a key must match exactly. Immutable, so keep it in a
 * constant.
 *
 * <p>A colon in a string or comment is left alone, as is one straight after a name, a number or
 * another colon: {@code :day::date} has one parameter, and {@code a[1:n]} none.
 */
public final class NamedSql {
  private final String sql;
  private final List<String> pieces;

  /** The distinct names, in the order of their numbers. */
  private final List<String> names;

  /** The index of each placeholder's name. */
  private final List<Integer> indexes;

  /** How the last class was read. Threads may race for it, as a Binding is immutable. */
  private @Nullable Binding lastBinding;

  private record Binding(Class<?> type, List<NamedValues.Source> sources) {}

  private NamedSql(String sql) {
    Template template = Template.named(sql);
    this.sql = sql;
    pieces = template.pieces();
    names = template.placeholders().stream().distinct().toList();
    indexes = template.placeholders().stream().map(names::indexOf).toList();
  }

  /**
   * Finds the names in a text.
   *
   * @throws IllegalArgumentException if it has a placeholder such as {@code $1}, or a quote or
   *     comment is not closed
   */
  public static NamedSql of(String sql) {
    return new NamedSql(Objects.requireNonNull(sql, "sql"));
  }

  /**
   * The SQL with these values as its arguments. A value that is a {@link Fragment} takes its name's
   * place in the text.
   *
   * @param values a record, a bean or a Map
   * @throws PenstockException (07001) if a name has no value, or a value's name is not in the SQL
   */
  public Fragment bind(Object values) {
    return Fragment.fill(pieces, indexes, argumentsOf(values, ""));
  }

  /**
   * The SQL as it is sent, with {@code $1} for the first name, {@code $2} for the next and so on.
   */
  public String text() {
    return Fragment.fill(pieces, indexes, new Object[names.size()]).text();
  }

  /** The SQL as it was written. */
  @Override
  public String toString() {
    return sql;
  }

  /** Reads each element only when it is reached, so that a source may reuse one object. */
  Iterable<@Nullable Object[]> argumentsOfEach(Iterable<?> elements) {
    Objects.requireNonNull(elements, "elements");
    return () ->
        new Iterator<@Nullable Object[]>() {
          private final Iterator<?> source = elements.iterator();
          private int index;

          @Override
          public boolean hasNext() {
            return source.hasNext();
          }

          @Override
          public @Nullable Object[] next() {
            String where = " (batch element " + index++ + ")";
            @Nullable Object[] arguments = argumentsOf(source.next(), where);
            for (Object each : arguments) {
              if (each instanceof Fragment) {
                throw Fragment.mismatch(
                    "A batch has one text for all its elements, so a value cannot be a Fragment"
                        + where,
                    sql);
              }
            }
            return arguments;
          }
        };
  }

  private @Nullable Object[] argumentsOf(@Nullable Object values, String where) {
    @Nullable Object[] arguments = new Object[names.size()];
    if (values instanceof Map<?, ?> map) {
      if (map.size() != names.size() || !map.keySet().containsAll(names)) {
        throw mismatch(
            "the Map",
            names.stream().filter(name -> !map.containsKey(name)).toList(),
            map.keySet().stream().map(String::valueOf).filter(key -> !names.contains(key)).toList(),
            where);
      }
      Arrays.setAll(arguments, i -> map.get(names.get(i)));
    } else if (values == null || !MappedClass.isReadable(values.getClass())) {
      throw Fragment.mismatch(
          "Named parameters are filled from a record, a bean or a Map, not from "
              + (values == null ? "null" : values.getClass().getTypeName())
              + where,
          sql);
    } else {
      List<NamedValues.Source> sources = bindingFor(values.getClass(), where).sources();
      Arrays.setAll(arguments, i -> sources.get(i).read(values));
    }
    return arguments;
  }

  private Binding bindingFor(Class<?> type, String where) {
    Binding binding = lastBinding;
    if (binding != null && binding.type() == type) {
      return binding;
    }
    List<NamedValues.Source> all = NamedValues.of(type);
    List<NamedValues.Source> sources = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    for (String name : names) {
      all.stream()
          .filter(each -> each.isCalled(name))
          .min(Comparator.comparing(each -> !each.name().equals(name)))
          .ifPresentOrElse(sources::add, () -> missing.add(name));
    }
    List<String> unused =
        all.stream()
            .filter(each -> !each.isDerived() && !sources.contains(each))
            .map(NamedValues.Source::name)
            .toList();
    if (!missing.isEmpty() || !unused.isEmpty()) {
      throw mismatch(type.getSimpleName(), missing, unused, where);
    }
    binding = new Binding(type, List.copyOf(sources));
    lastBinding = binding;
    return binding;
  }

  private PenstockException mismatch(
      String source, List<String> missing, List<String> unused, String where) {
    StringJoiner problems =
        new StringJoiner(
            ", and ", "The names in the SQL and in " + source + " must be the same, but ", where);
    if (!missing.isEmpty()) {
      problems.add("there is no value for :" + String.join(", :", missing));
    }
    if (!unused.isEmpty()) {
      problems.add("the SQL does not use " + String.join(", ", unused));
    }
    return Fragment.mismatch(problems.toString(), sql);
  }
}
