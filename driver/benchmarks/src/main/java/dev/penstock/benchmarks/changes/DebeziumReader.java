package dev.penstock.benchmarks.changes;

import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import io.debezium.engine.format.SerializationFormat;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Debezium's embedded engine, which hands over its own records and converts them to nothing else.
 * Its start is slow, so it is clocked only from its first batch, which counts as read.
 */
final class DebeziumReader implements Runner {
  private final Address address;
  private final Backlog backlog;

  DebeziumReader(Address address, Backlog backlog) {
    this.address = address;
    this.backlog = backlog;
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    backlog.copySlot(address);
    Backlog.Tally tally = backlog.new Tally();
    var begun = new CompletableFuture<Boolean>();
    try (DebeziumEngine<RecordChangeEvent<SourceRecord>> engine =
        DebeziumEngine.create(ChangeEventFormat.of(connectFormat()))
            .using(properties())
            .using(
                (succeeded, message, error) -> {
                  tally.done.completeExceptionally(new Problem("failed: " + message));
                  begun.complete(false);
                })
            .notifying(
                (batch, committer) -> {
                  begun.complete(true);
                  for (RecordChangeEvent<SourceRecord> event : batch) {
                    Struct row = ((Struct) event.record().value()).getStruct("after");
                    tally.add(row.getInt64("id"), row.getInt32("customer"));
                  }
                  if (!batch.isEmpty()) {
                    committer.markProcessed(batch.get(batch.size() - 1));
                  }
                  committer.markBatchFinished();
                })
            .build()) {
      new Thread(engine, "debezium").start();
      begun.get();
      return Meter.measure(tally.done::get);
    }
  }

  /** Only this contender's JVM has the engine, and so the class. */
  @SuppressWarnings("unchecked")
  private static Class<SerializationFormat<SourceRecord>> connectFormat()
      throws ClassNotFoundException {
    return (Class<SerializationFormat<SourceRecord>>) Class.forName("io.debezium.embedded.Connect");
  }

  private Properties properties() {
    var properties = new Properties();
    properties.putAll(
        Map.ofEntries(
            Map.entry("name", "benchmark"),
            Map.entry("topic.prefix", "benchmark"),
            Map.entry("connector.class", "io.debezium.connector.postgresql.PostgresConnector"),
            Map.entry(
                "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore"),
            Map.entry("database.hostname", address.host()),
            Map.entry("database.port", String.valueOf(address.port())),
            Map.entry("database.user", address.user()),
            Map.entry("database.dbname", address.database()),
            Map.entry("plugin.name", "pgoutput"),
            Map.entry("slot.name", Backlog.TURN_SLOT),
            Map.entry("publication.name", backlog.name()),
            Map.entry("publication.autocreate.mode", "disabled"),
            Map.entry("snapshot.mode", "configuration_based"),
            Map.entry("snapshot.mode.configuration.based.snapshot.data", "false"),
            Map.entry("snapshot.mode.configuration.based.snapshot.schema", "false"),
            Map.entry("snapshot.mode.configuration.based.start.stream", "true"),
            Map.entry("poll.interval.ms", "5")));
    return properties;
  }
}
