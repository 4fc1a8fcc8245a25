package dev.penstock.spring;

import dev.penstock.api.Database;
import java.time.Duration;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.DisposableBean;

/**
 * Closes the starter's database within a bound. Spring destroys this bean once the web server has
 * drained, and after the beans that use the database, so their last work is still taken.
 */
record ManagedDatabase(Database database, Duration limit) implements DisposableBean {
  @Override
  public void destroy() throws InterruptedException {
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
