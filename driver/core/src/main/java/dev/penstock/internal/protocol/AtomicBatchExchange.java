package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.sql.Sql;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A batch of statements that could commit by themselves, such as CALLs. Outside a transaction block
 * it runs in one of its own, where the server refuses such a commit.
 */
final class AtomicBatchExchange extends Exchange {
  private enum Step {
    /** Only when all before it is answered is it known whether a block is open. */
    AWAIT_TURN,
    BEGIN,
    ELEMENTS,
    COMMIT,
    DONE
  }

  private final BatchExchange batch;
  private final Backend backend;
  private final BooleanSupplier isOldest;
  private Step step = Step.AWAIT_TURN;
  private boolean ownsBlock;

  AtomicBatchExchange(BatchExchange batch, Backend backend, BooleanSupplier isOldest) {
    super(batch.request, batch.sql);
    this.batch = batch;
    this.backend = backend;
    this.isOldest = isOldest;
  }

  @Override
  boolean write(WireBuffer out) {
    if (step == Step.AWAIT_TURN && isOldest.getAsBoolean()) {
      ownsBlock = !backend.inTransaction();
      step = ownsBlock ? Step.BEGIN : Step.ELEMENTS;
      if (ownsBlock) {
        runOnce(out, UNNAMED, "BEGIN", new Parameters());
        Frontend.flush(out);
      }
    }
    if (step != Step.ELEMENTS || !batch.write(out)) {
      return false;
    }
    failure = batch.failure;
    step = ownsBlock ? Step.COMMIT : Step.DONE;
    if (ownsBlock) {
      runOnce(out, UNNAMED, "COMMIT", new Parameters()); // skipped after an error
    }
    return true;
  }

  @Override
  void onCommandComplete(CommandTag tag) {
    if (step == Step.BEGIN) {
      step = Step.ELEMENTS;
    } else if (batch.isAnswered()) {
      step = Step.DONE;
    } else {
      batch.onCommandComplete(tag);
    }
  }

  @Override
  boolean isAnswered() {
    return step == Step.DONE && batch.isAnswered();
  }

  @Override
  boolean isFence() {
    return true; // what followed a failure would find the block still open
  }

  @Override
  boolean mustAvoidTypeLookup() {
    return true;
  }

  @Override
  @Nullable Description describing() {
    return batch.describing();
  }

  @Override
  boolean onRow(MessageReader in) {
    return batch.onRow(in);
  }

  @Override
  void onError(Map<Character, String> fields) {
    batch.onError(fields);
    failure = batch.failure;
  }

  @Override
  @Nullable Exchange cleanUp() {
    if (!ownsBlock || !backend.inTransaction()) {
      return null;
    }
    Exchange rollback =
        new Exchange(request, Sql.of("ROLLBACK")) {
          @Override
          boolean write(WireBuffer out) {
            runOnce(out, UNNAMED, sql.text(), new Parameters());
            return true;
          }

          @Override
          boolean isAnswered() {
            return true;
          }

          @Override
          void onCommandComplete(CommandTag tag) {}
        };
    rollback.failure = failure;
    rollback.overdue = overdue;
    return rollback;
  }

  @Override
  void interrupt(PenstockException cause) {
    batch.fail(cause);
  }
}
