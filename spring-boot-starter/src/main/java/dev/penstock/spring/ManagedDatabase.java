package dev.penstock.spring;

import dev.penstock.api.Database;
import java.time.Duration;
import org.apache.commons.logging.LogFactory;

/** A database of the starter's, which is closed within a bound. */
record ManagedDatabase(Database database, Duration limit) {
  void close() throws InterruptedException {
    Thread closing = new Thread(database::close, "penstock-shutdown");
    closing.setDaemon(true);
    closing.start();
    closing.join(limit.toMillis());
    if (closing.isAlive()) {
      LogFactory.getLog(ManagedDatabase.class)
          .warn(
              ("Shutdown goes on after %d ms with database work unfinished, which may or may not"
                      + " take effect. To wait longer, raise penstock.shutdown-timeout.")
                  .formatted(limit.toMillis()));
    }
  }
}
