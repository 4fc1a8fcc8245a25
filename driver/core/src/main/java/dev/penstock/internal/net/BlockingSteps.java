package dev.penstock.internal.net;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs the slow steps of connecting away from the loop, which may have other sockets to serve. */
final class BlockingSteps {
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          200,
          TimeUnit.MILLISECONDS,
          new SynchronousQueue<>(),
          body -> {
            Thread thread = new Thread(null, body, "penstock-connect", 0, false);
            thread.setDaemon(true);
            return thread;
          });

  private BlockingSteps() {}

  /** One of the two callbacks then runs on the loop. */
  static <T> void run(
      EventLoop loop, Callable<T> work, Consumer<T> onResult, Consumer<Throwable> onFailure) {
    THREADS.execute(
        () -> {
          try {
            T result = work.call();
            loop.execute(() -> onResult.accept(result));
          } catch (Throwable failure) {
            loop.execute(() -> onFailure.accept(failure));
          }
        });
  }
}
