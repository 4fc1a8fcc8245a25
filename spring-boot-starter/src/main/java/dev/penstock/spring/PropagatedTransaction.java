package dev.penstock.spring;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;

/**
 * Shows the write guard a reactive transaction on any thread, if Reactor propagates its context
 * automatically. It never gives the value back, or else a subscription that is made inside an
 * operator would join the transaction.
 */
final class PropagatedTransaction implements ThreadLocalAccessor<TransactionContext> {
  private PropagatedTransaction() {}

  static void register() {
    ContextRegistry.getInstance().registerThreadLocalAccessor(new PropagatedTransaction());
  }

  @Override
  public Object key() {
    return TransactionContext.class;
  }

  @Override
  public @Nullable TransactionContext getValue() {
    return null;
  }

  @Override
  public void setValue(TransactionContext context) {
    SpringTransactions.enterReactive(() -> ReactiveTransactions.isAnyOpen(context));
  }

  @Override
  public void setValue() {
    SpringTransactions.enterReactive(() -> false);
  }

  @Override
  public void restore() {
    SpringTransactions.leaveReactive();
  }
}
