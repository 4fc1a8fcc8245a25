package dev.penstock.benchmarks.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.benchmarks.Sample;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(30)
class ClientRunnerTest {
  private static final int ROWS = 5;

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "READ_.*")
  void takesOnlyTheTablesOwnRows(Workload workload) throws Exception {
    assertThat(read(workload, table -> table.records(ROWS)).units()).isEqualTo(3 * ROWS);
    assertThatThrownBy(() -> read(workload, table -> table.records(ROWS - 1)))
        .hasMessage("wrong result: 4 instead of 5");
    assertThatThrownBy(() -> read(workload, table -> table.records(ROWS + 1).skip(1)))
        .hasMessage("wrong result: the records differ from the table's rows");
  }

  private static Sample read(Workload workload, Function<Table, Stream<Record>> rows)
      throws Exception {
    return new ClientRunner(new TableClient(rows), Load.bulk(ROWS, workload)).turn(Duration.ZERO);
  }

  private record TableClient(Function<Table, Stream<Record>> rows) implements Client.Reading {
    @Override
    public void read(Table table, Answer answer) {
      List<Record> records = rows.apply(table).toList();
      answer.acceptRecords(records, null);
    }

    @Override
    public void echo(int value, Answer answer) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void transaction(int firstValue, Answer answer) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void batch(int firstValue, int count, Answer answer) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
