package jdk.incubator.sql2;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The thread-safe source of sessions with one database. Once it is closed, asking for a session
 * throws {@link IllegalStateException}.
 */
public interface DataSource extends AutoCloseable {
  /** Returns a builder of one session. */
  Session.Builder builder();

  /** Returns a session that has begun to connect. Work may be submitted to it at once. */
  default Session getSession() {
    return builder().build().attach();
  }

  /** Like {@link #getSession()}, with a handler that hears why connecting failed. */
  default Session getSession(Consumer<Throwable> handler) {
    return builder().build().attach(handler);
  }

  /**
   * Translates SQL from one of the {@link #supportedTranslateSqlFormats}.
   *
   * @throws IllegalArgumentException if the format is not supported, as by default none is
   */
  default String translateSql(String format, String source) throws SqlException {
    throw new IllegalArgumentException(
        "Cannot translate SQL from the format " + format + ". Write it in the database's dialect.");
  }

  /** Returns the formats that {@link #translateSql} takes: by default, none. */
  default List<String> supportedTranslateSqlFormats() {
    return List.of();
  }

  /** Closes every session, letting submitted work finish. Closing again is harmless. */
  @Override
  void close();

  /**
   * Builds one data source, without any I/O.
   *
   * <p>A null or repeated property, or a value that the property rejects, throws {@link
   * IllegalArgumentException}. Any call after {@link #build} throws {@link IllegalStateException}.
   */
  interface Builder {
    /** Sets a property of the data source itself. */
    Builder property(DataSourceProperty property, @Nullable Object value);

    /** Fixes the {@link AdbaSessionProperty#URL} of every session. */
    default Builder url(String url) {
      return sessionProperty(AdbaSessionProperty.URL, url);
    }

    /** Fixes the {@link AdbaSessionProperty#USER} of every session. */
    default Builder username(String name) {
      return sessionProperty(AdbaSessionProperty.USER, name);
    }

    /** Fixes the {@link AdbaSessionProperty#PASSWORD} of every session. */
    default Builder password(String password) {
      return sessionProperty(AdbaSessionProperty.PASSWORD, password);
    }

    /** Sets a value that a session's builder may override. */
    Builder defaultSessionProperty(SessionProperty property, @Nullable Object value);

    /** Fixes a value, which no session's builder may override. */
    Builder sessionProperty(SessionProperty property, @Nullable Object value);

    /** Sets a property's own default as a value that a session's builder may override. */
    default Builder registerSessionProperty(SessionProperty property) {
      if (property == null) {
        throw new IllegalArgumentException("The property to register is null");
      }
      return defaultSessionProperty(property, property.defaultValue());
    }

    /**
     * Turns on back-pressure. Each number passed to {@code request} is that many credits. Each
     * {@link DataSource#builder} spends one, or throws {@link IllegalStateException} if none is
     * left.
     */
    Builder requestHook(LongConsumer request);

    /**
     * Returns the data source.
     *
     * @throws IllegalArgumentException if the URL is malformed or has an unknown key
     */
    DataSource build();
  }
}
