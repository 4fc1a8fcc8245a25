package dev.penstock.internal.codec;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Gives each test one connection, and a schema for all that it creates. */
@Timeout(30)
abstract class Fixture {
  Database db;

  @BeforeEach
  void connect() {
    db =
        Penstock.builder()
            .url(PostgresServer.shared().url())
            .maxConnections(1)
            .setting("search_path", "codec")
            .build();
    run("create schema codec");
  }

  @AfterEach
  void close() {
    try (Database closing = db) {
      closing.script("drop schema codec cascade").join();
    }
  }

  void run(String script) {
    db.script(script).join();
  }

  <T> T one(Class<T> type, String sql, Object... arguments) {
    return db.sql(sql, arguments).one(type).join();
  }
}
