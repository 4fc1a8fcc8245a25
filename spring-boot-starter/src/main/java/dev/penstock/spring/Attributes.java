package dev.penstock.spring;

import dev.penstock.api.ServerAddress;
import java.util.function.BiConsumer;
import jdk.incubator.sql2.SqlException;
import org.jspecify.annotations.Nullable;

/** What a statement's timer and its span both say, under OpenTelemetry's keys. */
final class Attributes {
  private Attributes() {}

  /** What is known when the statement starts. */
  record Target(ServerAddress address, String operation) {
    void forEach(BiConsumer<String, String> tag) {
      tag.accept("db.system.name", "postgresql");
      tag.accept("db.namespace", address.database());
      tag.accept("db.operation.name", operation);
      tag.accept("server.address", address.host());
      tag.accept("server.port", Integer.toString(address.port()));
    }
  }

  /** A failure without its message, in which the server may quote a parameter's value. */
  record Failure(String type, @Nullable String sqlState) {
    static final String TYPE = "error.type";
    static final String SQL_STATE = "db.response.status_code";

    static Failure of(Throwable error) {
      String state = error instanceof SqlException failure ? failure.getSqlState() : null;
      return new Failure(state == null ? error.getClass().getName() : state, state);
    }
  }
}
