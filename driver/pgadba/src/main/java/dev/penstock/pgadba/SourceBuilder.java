package dev.penstock.pgadba;

import static dev.penstock.config.PenstockSessionProperty.TYPE_CODECS;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;

import dev.penstock.PenstockDataSourceFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** The driver's builder, less the properties that are held back until all of them are known. */
public final class SourceBuilder implements DataSource.Builder {
  /** pgAdba needs no URL where it has a host and a database. */
  private static final String NO_URL = "jdbc:postgresql:///";

  private final DataSource.Builder driver = new PenstockDataSourceFactory().builder();
  private final Map<SessionProperty, Object> fixed = new HashMap<>();
  private final Map<SessionProperty, Object> defaults = new HashMap<>();
  private boolean built;

  @Override
  public DataSource.Builder property(DataSourceProperty property, @Nullable Object value) {
    driver.property(property, value);
    return this;
  }

  @Override
  public DataSource.Builder sessionProperty(SessionProperty property, @Nullable Object value) {
    if (!hold(fixed, property, value)) {
      driver.sessionProperty(property, value);
    }
    return this;
  }

  @Override
  public DataSource.Builder defaultSessionProperty(
      SessionProperty property, @Nullable Object value) {
    if (!hold(defaults, property, value)) {
      driver.defaultSessionProperty(property, value);
    }
    return this;
  }

  @Override
  public DataSource.Builder registerSessionProperty(SessionProperty property) {
    if (built || !Settings.isHeld(property)) {
      driver.registerSessionProperty(property);
    } else if (property.defaultValue() != null) {
      hold(defaults, property, property.defaultValue());
    }
    return this;
  }

  /** Once it has built, all goes to the driver's builder, which refuses it. */
  private boolean hold(
      Map<SessionProperty, Object> layer, SessionProperty property, @Nullable Object value) {
    if (built || !Settings.isHeld(property)) {
      return false;
    }
    boolean given = fixed.containsKey(property) || defaults.containsKey(property);
    layer.put(property, Settings.checked(property, value, given));
    return true;
  }

  @Override
  public DataSource.Builder requestHook(LongConsumer request) {
    driver.requestHook(request);
    return this;
  }

  @Override
  public DataSource build() {
    Map<SessionProperty, Object> all = new HashMap<>(defaults);
    all.putAll(fixed);
    driver.defaultSessionProperty(URL, Settings.url(all.getOrDefault(URL, NO_URL).toString()));
    driver.defaultSessionProperty(TYPE_CODECS, Settings.codecs(all.get(TYPE_CODECS)));
    Settings.applyOptions(defaults, driver::defaultSessionProperty);
    built = true;
    return new Source(driver.build(), fixed, defaults);
  }
}
