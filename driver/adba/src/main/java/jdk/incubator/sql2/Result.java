package jdk.incubator.sql2;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the database answers: a count, or columns. */
public interface Result {
  /** How many rows a statement changed or selected. */
  interface RowCount extends Result {
    /** Returns the number of rows, which is 0 for DDL. */
    long getCount();
  }

  /**
   * A cursor over a sequence of columns, which starts on the first. It owns its data, so it stays
   * readable after the operation completes, by one thread at a time.
   *
   * <p>With no columns, both indexes are 0, iteration is empty, and moving or reading throws {@link
   * IllegalStateException}.
   */
  @SuppressWarnings("IterableAndIterator") // ADBA declares it as both.
  interface Column extends Result, Iterable<Column>, Iterator<Column>, Cloneable {
    /**
     * Returns the current column's value, or null for SQL NULL.
     *
     * @throws ClassCastException if {@code type} cannot hold the value exactly
     */
    <T> @Nullable T get(Class<T> type);

    /** Returns the current column's value as its {@link #javaType}, or null for SQL NULL. */
    @SuppressWarnings("TypeParameterUnusedInFormals") // ADBA's signature.
    default <T> @Nullable T get() {
      return get(this.<T>javaType());
    }

    /** Returns the current column's label. */
    String identifier();

    /** Returns the current position, from 1, within this slice or row. */
    int index();

    /** Returns the current position, from 1, within the whole row. */
    int absoluteIndex();

    /** Returns the current column's SQL type. */
    SqlType sqlType();

    /** Returns the class that the current column is read as by default. */
    <T> Class<T> javaType();

    /**
     * Returns the current value's length: characters of text, or bytes of binary data.
     *
     * @throws UnsupportedOperationException for any other type
     */
    long length();

    /** Returns how many columns follow the current one. */
    int numberOfValuesRemaining();

    /**
     * Moves this cursor to the column with this label: an exact match, else one ignoring case.
     *
     * @throws NoSuchElementException if the label is unknown or ambiguous
     */
    Column at(String id);

    /**
     * Moves this cursor to a position: 1 is the first column, and -1 the last.
     *
     * @throws NoSuchElementException if there is no such column
     */
    Column at(int index);

    /**
     * Moves this cursor by {@code offset} columns, either way.
     *
     * @throws NoSuchElementException if that would leave the columns; the cursor then stays
     */
    default Column next(int offset) {
      int index = index();
      if (index == 0) {
        throw new IllegalStateException("Cannot move: there are no columns");
      }
      int remaining = numberOfValuesRemaining();
      if (offset <= -index || offset > remaining) {
        throw new NoSuchElementException(
            "Cannot move by " + offset + " from column " + index + " of " + (index + remaining));
      }
      return at(index + offset);
    }

    /** Moves this cursor to the next column. */
    @Override
    default Column next() {
      return next(1);
    }

    /** Tells whether a column follows the current one. */
    @Override
    default boolean hasNext() {
      return numberOfValuesRemaining() > 0;
    }

    /**
     * Returns a new cursor over the {@code numValues} columns that start here, or, if negative,
     * over that many before here.
     *
     * @throws NoSuchElementException if there are not that many
     */
    Column slice(int numValues);

    /** Returns an independent cursor at the same place. */
    Column clone();

    /** Visits copies of this cursor on the current column and each later one. This one stays. */
    @Override
    default void forEach(Consumer<? super Column> action) {
      spliterator().forEachRemaining(action);
    }

    /** Iterates over the copies that {@link #forEach} visits. */
    @Override
    default Iterator<Column> iterator() {
      return Spliterators.iterator(spliterator());
    }

    /** Covers the copies that {@link #forEach} visits. */
    @Override
    default Spliterator<Column> spliterator() {
      if (index() == 0) {
        return Spliterators.emptySpliterator();
      }
      Column[] copies = new Column[numberOfValuesRemaining() + 1];
      for (int offset = 0; offset < copies.length; offset++) {
        copies[offset] = clone().next(offset);
      }
      return Spliterators.spliterator(copies, Spliterator.ORDERED | Spliterator.NONNULL);
    }
  }

  /** The out values of a call. */
  interface OutColumn extends Column {}

  /** One row of a query. */
  interface RowColumn extends Column {
    /** Returns this row's place in the result, from 0. */
    long rowNumber();

    /**
     * Makes this the last row. The operation still succeeds.
     *
     * @throws IllegalStateException if called after this row's callback has returned
     */
    void cancel();
  }
}
