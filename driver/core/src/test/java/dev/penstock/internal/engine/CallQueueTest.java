package dev.penstock.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class CallQueueTest {
  private final CallQueue queue = new CallQueue();

  private static Call since(long time, String name) {
    Call call = Call.command(name, failure -> {});
    call.since = time;
    return call;
  }

  @Test
  void callsThatComeBackKeepTheirPlacesWhicheverFlightEndsFirst() {
    Call withdrawn = since(0, "withdrawn");
    List.of(since(2, "passed over"), since(5, "new")).forEach(queue::addLast);
    List.of(since(1, "b"), since(1, "a"), withdrawn, since(4, "d"), since(3, "c"))
        .forEach(queue::putBack);
    withdrawn.withdraw(new CancellationException());

    var order = new ArrayList<String>();
    CallQueue.Scan scan = queue.scan();
    for (Call call = scan.next(); call != null; call = scan.next()) {
      order.add(call.sql.text());
      scan.take();
    }

    assertThat(order).containsExactly("a", "b", "passed over", "c", "d", "new");
    assertThat(queue.size()).isZero();
    assertThat(queue.oldest()).isNull();
  }
}
