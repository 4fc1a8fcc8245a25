package dev.penstock.internal.adba;

import dev.penstock.internal.adba.lob.LobSession;
import dev.penstock.internal.adba.lob.LobStep;
import java.util.function.Supplier;
import jdk.incubator.sql2.Operation;
import org.jspecify.annotations.Nullable;

/** Makes the operations of a session's LOBs members of that session. */
record SessionForLobs(PenstockSession root) implements LobSession {
  @Override
  public void requireOpen() {
    root.admission.requireOpen();
  }

  @Override
  public void requireBlockable() {
    root.session.requireBlockable();
  }

  @Override
  public <T extends @Nullable Object> Operation<T> operation(Supplier<LobStep<T>> plan) {
    return root.created(new LobMember<>(root, plan));
  }

  @Override
  public Operation<@Nullable Void> marker(Runnable onSubmit) {
    return new LobMember<@Nullable Void>(root, () -> new LobStep.Done<>(null)) {
      @Override
      void seal() {
        super.seal();
        onSubmit.run();
      }
    };
  }
}
