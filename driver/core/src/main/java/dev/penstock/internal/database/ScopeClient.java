package dev.penstock.internal.database;

import dev.penstock.api.Tx;
import dev.penstock.internal.common.Use;
import dev.penstock.internal.engine.Engine;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.OuterTransaction;
import dev.penstock.internal.engine.Stage;
import dev.penstock.internal.sql.LocalSettings;
import org.jspecify.annotations.Nullable;

/** The client that a body is given. Its calls run in order, on the connection of its scope. */
final class ScopeClient extends Client {
  private final BodyScope scope;

  ScopeClient(Engine engine, BodyScope scope, LocalSettings settings) {
    super(engine, settings);
    this.scope = scope;
  }

  @Override
  BodyScope scope() {
    return scope;
  }

  @Override
  Lease leaseFor(Use use) {
    return scope.lease;
  }

  @Override
  void route(CallSink sink) {
    scope.route(sink);
  }

  @Override
  BodyScope openTransaction(Tx options) {
    return scope.openInner(this, options);
  }

  @Override
  Client withSettings(LocalSettings more) {
    return new ScopeClient(engine, scope, more);
  }

  @Override
  @Nullable OuterTransaction outerTransaction() {
    OuterTransaction around = scope.openedIn;
    return isInTransaction() || (around != null && around.isOpen())
        ? around
        : super.outerTransaction();
  }

  @Override
  Stage.Owner stageOwner() {
    AtomicBody atomic = scope.atomic;
    return atomic == null ? engine : atomic;
  }
}
