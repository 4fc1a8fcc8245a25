package dev.penstock.changes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A handler that keeps each transaction that it has read to the end. */
final class Recorder implements ChangeHandler {
  record Seen(ChangePosition position, Instant time, boolean isSnapshot, List<Change> changes) {
    List<String> described() {
      return changes.stream().map(Fixture::describe).toList();
    }

    ChangedRow onlyRow() {
      assertThat(changes).hasSize(1);
      return changes.get(0) instanceof Change.Insert insert
          ? insert.row()
          : ((Change.Update) changes.get(0)).row();
    }
  }

  final BlockingQueue<Seen> seen = new LinkedBlockingQueue<>();
  ChangeStream stream;

  @Override
  public void handle(ChangeTransaction transaction) {
    var changes = new ArrayList<Change>();
    transaction.forEach(changes::add);
    seen.add(
        new Seen(
            transaction.position(), transaction.commitTime(), transaction.isSnapshot(), changes));
  }

  Seen next() {
    Fixture.await(() -> !seen.isEmpty() || stream.ended().isDone());
    if (seen.isEmpty()) {
      stream.ended().join();
    }
    return seen.remove();
  }

  int nextId() {
    return next().onlyRow().get("id", int.class);
  }
}
