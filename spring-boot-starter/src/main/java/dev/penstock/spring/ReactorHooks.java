package dev.penstock.spring;

import dev.penstock.internal.engine.WriteGuard;
import org.springframework.util.ClassUtils;
import reactor.core.scheduler.Schedulers;

/** Tells Reactor about the driver's threads, and has its schedulers carry the write guard along. */
final class ReactorHooks {
  private static final String NETWORK_THREAD = "dev.penstock.internal.net.NetworkThread";

  private static boolean installed;

  private ReactorHooks() {}

  static synchronized void install() {
    if (installed) {
      return;
    }
    installed = true;
    Schedulers.registerNonBlockingThreadPredicate(
        thread -> thread.getClass().getName().equals(NETWORK_THREAD));
    Schedulers.onScheduleHook("penstock", task -> WriteGuard.handedOver(Caller.handedOver(task)));
    if (ClassUtils.isPresent(
        "io.micrometer.context.ContextRegistry", ReactorHooks.class.getClassLoader())) {
      PropagatedTransaction.register();
    }
  }
}
