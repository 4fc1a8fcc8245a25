package dev.penstock.benchmarks.client;

import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import java.time.Duration;
import java.util.List;

/** Puts a load on a client. */
final class ClientRunner implements Runner {
  /** With fewer, the median turn could be one that no garbage collection fell in. */
  private static final int FEWEST_READS = 3;

  private final Client client;
  private final Load load;
  private final long rightChecksum;

  ClientRunner(Client client, Load load) {
    this.client = client;
    this.load = load;
    Table table = load.workload().table;
    rightChecksum = table == null ? 0 : Table.checksum(table.records(load.size()));
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    client.beforeTurn(length);
    Sample sample =
        load.workload().table == null
            ? newTurn().measure(length, load.size())
            : Meter.repeat(length, FEWEST_READS, this::checkedRead);
    client.afterTurn();
    return sample;
  }

  @Override
  public void close() throws Exception {
    client.close();
  }

  private Sample checkedRead() throws Exception {
    Turn turn = newTurn();
    Sample sample = turn.measure(Duration.ZERO, load.size());
    List<?> records = turn.takeRecords();
    if (records != null && Table.checksum(records.stream()) != rightChecksum) {
      throw Problem.wrong("the records differ from the table's rows");
    }
    return sample;
  }

  private Turn newTurn() {
    // A blocking client has one request in flight, and does best with no threads contending.
    int lanes = client.blocks() && !load.threads() ? 1 : load.lanes();
    return new Turn(
        load.workload().requests(client, load.size()),
        lanes,
        load.threads() || client.blocks(),
        load.workload() == Workload.TIMED_ECHO);
  }
}
