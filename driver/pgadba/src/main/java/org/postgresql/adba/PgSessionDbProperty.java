package org.postgresql.adba;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import jdk.incubator.sql2.SessionProperty;

/**
 * The keys under which {@code getProperties()} shows the server's settings, as they were when the
 * session attached. They cannot be set. The encodings are Charsets, and are left out if Java has no
 * such Charset; the rest are Strings.
 */
public enum PgSessionDbProperty implements SessionProperty {
  CLIENT_ENCODING,
  SERVER_ENCODING,
  DATESTYLE,
  INTEGER_DATETIMES,
  INTERVALSTYLE,
  IS_SUPERUSER,
  SERVER_VERSION,
  SESSION_AUTHORIZATION,
  STANDARD_CONFORMING_STRINGS,
  TIMEZONE;

  /**
   * The key for the setting of this name, in any case.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static PgSessionDbProperty lookup(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  @Override
  public Class<?> range() {
    return defaultValue() instanceof Charset ? Charset.class : String.class;
  }

  @Override
  public Object defaultValue() {
    return this == CLIENT_ENCODING || this == SERVER_ENCODING ? StandardCharsets.UTF_8 : "";
  }

  @Override
  public boolean isSensitive() {
    return false;
  }
}
