package dev.penstock.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.sql.Identifiers;
import dev.penstock.internal.sql.Template;
import dev.penstock.internal.wire.Unicode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A piece of SQL with its own arguments, for statements that are put together: optional filters, a
 * sort order, a table that is chosen at run time. Each fragment counts its placeholders from {@code
 * $1}, and they are numbered anew when fragments are joined. No argument ever becomes SQL text.
 *
 * <pre>{@code
 * Fragment filter = Fragment.of("price < $1", 20);
 * db.sql(Fragment.of("select * from item where $1 order by $2", filter, Fragment.identifier(sort)));
 * }</pre>
 *
 * <p>A fragment is immutable. It refers to its arguments, which {@link SqlClient#sql(Fragment)}
 * copies.
 */
public final class Fragment {
  /** The server would cut a longer name short, so that two names could mean one table. */
  private static final int LONGEST_NAME = 63;

  private static final Fragment EMPTY = new Builder().build();

  /** The text before each placeholder, and last the text after them all. */
  private final List<String> pieces;

  /** The index of each placeholder's argument. */
  private final List<Integer> placeholders;

  private final List<@Nullable Object> arguments;

  private Fragment(Builder parts) {
    pieces = parts.pieces;
    placeholders = parts.placeholders;
    arguments = parts.arguments;
  }

  /**
   * SQL with an argument for each of {@code $1}, {@code $2} and so on. An argument that is a
   * Fragment takes its placeholder's place in the text, without parentheses. The others are passed
   * as for {@link SqlClient#sql(String, Object...)}.
   *
   * @throws PenstockException (07001) if an argument has no placeholder, or a placeholder no
   *     argument
   * @throws IllegalArgumentException if a quote or comment is not closed
   */
  public static Fragment of(String sql, @Nullable Object @Nullable ... arguments) {
    // Java passes a lone null, or a lone String[], as the whole of the arguments.
    @Nullable Object[] each =
        arguments != null && arguments.getClass() == Object[].class
            ? arguments
            : new @Nullable Object[] {arguments};
    Template template = Template.numbered(sql);
    List<Integer> indexes = new ArrayList<>();
    BitSet used = new BitSet();
    for (String digits : template.placeholders()) {
      int index = digits.length() > 9 ? -1 : Integer.parseInt(digits) - 1;
      if (index < 0 || index >= each.length) {
        throw mismatch(
            "The fragment has $%s, but got %s. Each fragment counts from $1"
                .formatted(digits, each.length == 1 ? "1 argument" : each.length + " arguments"),
            sql);
      }
      indexes.add(index);
      used.set(index);
    }
    if (used.cardinality() < each.length) {
      throw mismatch(
          "The fragment got argument %1$s but has no $%1$s outside its quotes and comments"
              .formatted(used.nextClearBit(0) + 1),
          sql);
    }
    return fill(template.pieces(), indexes, each);
  }

  /** No SQL at all, which {@link #join}, {@link #and} and {@link #or} leave out. */
  public static Fragment empty() {
    return EMPTY;
  }

  /**
   * A name in double quotes, with a dot between its parts: {@code identifier("shop", "Item")} is
   * {@code "shop"."Item"}. Case counts. Any text is safe here, but it can name any column, so check
   * a name from outside against those that its sender may see.
   *
   * @throws IllegalArgumentException if a part is empty, longer than 63 bytes, or not valid text
   */
  public static Fragment identifier(String first, String... more) {
    StringJoiner quoted = new StringJoiner(".").add(quote(first));
    for (String part : more) {
      quoted.add(quote(part));
    }
    return new Builder().text(quoted.toString()).build();
  }

  private static String quote(String name) {
    if (name.isEmpty()
        || !Unicode.fitsCString(name)
        || name.getBytes(UTF_8).length > LONGEST_NAME) {
      throw new IllegalArgumentException(
          "An identifier must have 1 to 63 bytes of UTF-8, and no NUL character.");
    }
    return Identifiers.quote(name);
  }

  /** The fragments in order, with SQL such as {@code ", "} between them. */
  public static Fragment join(String separator, Iterable<Fragment> fragments) {
    Fragment between = of(separator);
    Builder joined = new Builder();
    for (Fragment each : fragments) {
      if (!each.isEmpty()) {
        (joined.text.isEmpty() && joined.pieces.isEmpty() ? joined : joined.add(between)).add(each);
      }
    }
    return joined.build();
  }

  /** A condition that all of these hold, each in parentheses. With none it is {@code true}. */
  public static Fragment and(Iterable<Fragment> conditions) {
    return combine(" and ", "true", conditions);
  }

  /** A condition that one of these holds, each in parentheses. With none it is {@code false}. */
  public static Fragment or(Iterable<Fragment> conditions) {
    return combine(" or ", "false", conditions);
  }

  private static Fragment combine(String operator, String neutral, Iterable<Fragment> conditions) {
    List<Fragment> operands = new ArrayList<>();
    for (Fragment each : conditions) {
      if (!each.isEmpty()) {
        operands.add(of("($1)", each));
      }
    }
    // Without the outer pair, "a and $1" would bind tighter than an "or" inside.
    return operands.isEmpty()
        ? of(neutral)
        : operands.size() == 1 ? operands.get(0) : of("($1)", join(operator, operands));
  }

  /** This fragment and then another. */
  @CheckReturnValue
  public Fragment append(Fragment next) {
    return new Builder().add(this).add(next).build();
  }

  /** Short for {@code append(Fragment.of(sql, arguments))}. */
  @CheckReturnValue
  public Fragment append(String sql, @Nullable Object @Nullable ... arguments) {
    return append(of(sql, arguments));
  }

  /** Whether it has nothing but white space. */
  public boolean isEmpty() {
    return placeholders.isEmpty() && pieces.get(0).isBlank();
  }

  /** The SQL to send, whose {@code $1} is the first of the {@link #arguments}. */
  public String text() {
    StringBuilder text = new StringBuilder(pieces.get(0));
    for (int i = 0; i < placeholders.size(); i++) {
      text.append('$').append(placeholders.get(i) + 1).append(pieces.get(i + 1));
    }
    return text.toString();
  }

  /** The arguments for the {@link #text}, in a new array. */
  public @Nullable Object[] arguments() {
    return arguments.toArray();
  }

  /** The text, and never the arguments. */
  @Override
  public String toString() {
    return text();
  }

  /** Puts between the pieces the argument that each index names. */
  static Fragment fill(List<String> pieces, List<Integer> indexes, @Nullable Object[] arguments) {
    Builder filled = new Builder();
    // A repeated placeholder keeps one number: GROUP BY must see the expression that SELECT has.
    int[] firstIndexes = new int[arguments.length];
    for (int i = 0; i < arguments.length; i++) {
      firstIndexes[i] = filled.arguments.size();
      filled.arguments.addAll(
          arguments[i] instanceof Fragment inner
              ? inner.arguments
              : Collections.singletonList(arguments[i]));
    }
    for (int i = 0; i < indexes.size(); i++) {
      int index = indexes.get(i);
      filled.text(pieces.get(i));
      if (arguments[index] instanceof Fragment inner) {
        filled.splice(inner, firstIndexes[index]);
      } else {
        filled.placeholder(firstIndexes[index]);
      }
    }
    return filled.text(pieces.get(indexes.size())).build();
  }

  static PenstockException mismatch(String problem, String sql) {
    return new PenstockException(problem + ": " + sql, null, "07001", sql, Map.of(), false);
  }

  /** Joins texts so that each keeps its own tokens: "-" and "-1" must not become a comment. */
  private static final class Builder {
    private static final String NEVER_JOINS = " \t\n\r()[],;";

    final List<String> pieces = new ArrayList<>();
    final List<Integer> placeholders = new ArrayList<>();
    final List<@Nullable Object> arguments = new ArrayList<>();

    /** What follows the last placeholder. */
    final StringBuilder text = new StringBuilder();

    Builder add(Fragment fragment) {
      splice(fragment, arguments.size());
      arguments.addAll(fragment.arguments);
      return this;
    }

    void splice(Fragment fragment, int firstIndex) {
      for (int i = 0; i < fragment.placeholders.size(); i++) {
        text(fragment.pieces.get(i)).placeholder(firstIndex + fragment.placeholders.get(i));
      }
      text(fragment.pieces.get(fragment.placeholders.size()));
    }

    Builder text(String more) {
      if (!more.isEmpty()) {
        separateFrom(more.charAt(0));
        text.append(more);
      }
      return this;
    }

    void placeholder(int index) {
      separateFrom('$');
      pieces.add(text.toString());
      placeholders.add(index);
      text.setLength(0);
    }

    private void separateFrom(char next) {
      char last = !text.isEmpty() ? text.charAt(text.length() - 1) : pieces.isEmpty() ? ' ' : '1';
      boolean isCast = text.isEmpty() && next == ':';
      if (NEVER_JOINS.indexOf(last) < 0 && NEVER_JOINS.indexOf(next) < 0 && !isCast) {
        text.append(' ');
      }
    }

    Fragment build() {
      pieces.add(text.toString());
      return new Fragment(this);
    }
  }
}
