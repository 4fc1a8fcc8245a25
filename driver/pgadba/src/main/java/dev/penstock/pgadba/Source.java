package dev.penstock.pgadba;

import static dev.penstock.config.PenstockSessionProperty.TYPE_CODECS;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;

import java.util.HashMap;
import java.util.Map;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.SessionProperty;
import org.jspecify.annotations.Nullable;

/** The driver's DataSource, and the properties that were held back from it. */
final class Source implements DataSource {
  private final DataSource driver;
  private final Map<SessionProperty, Object> fixed;
  private final Map<SessionProperty, Object> defaults;

  Source(
      DataSource driver,
      Map<SessionProperty, Object> fixed,
      Map<SessionProperty, Object> defaults) {
    this.driver = driver;
    this.fixed = Map.copyOf(fixed);
    this.defaults = Map.copyOf(defaults);
  }

  @Override
  public Session.Builder builder() {
    return new SessionBuilder(driver.builder());
  }

  @Override
  public void close() {
    driver.close();
  }

  private final class SessionBuilder implements Session.Builder {
    private final Session.Builder builder;
    private final Map<SessionProperty, Object> explicit = new HashMap<>(fixed);
    private boolean built;

    SessionBuilder(Session.Builder builder) {
      this.builder = builder;
    }

    @Override
    public Session.Builder property(SessionProperty property, @Nullable Object value) {
      if (built || !Settings.isHeld(property)) {
        builder.property(property, value);
        return this;
      }
      Object valid = Settings.checked(property, value, explicit.containsKey(property));
      if (property == URL) {
        builder.property(URL, Settings.url(valid.toString()));
      } else if (property == TYPE_CODECS) {
        builder.property(TYPE_CODECS, Settings.codecs(valid));
      }
      explicit.put(property, valid);
      return this;
    }

    @Override
    public Session build() {
      Shown shown = new Shown(defaults, explicit);
      Settings.applyOptions(explicit, builder::property);
      Session session = builder.property(Shown.Reader.SERVER_REPORT, shown).build();
      built = true;
      return Adapter.of(session, shown);
    }
  }
}
