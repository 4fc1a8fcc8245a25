package dev.penstock.loadtest;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.rmi.RemoteException;
import java.rmi.registry.LocateRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.jmeter.engine.RemoteJMeterEngine;
import org.apache.jmeter.rmi.RmiUtils;
import org.apache.jorphan.collections.HashTree;

/**
 * One of JMeter's remote engines, called with a time limit. {@code ourAddress} is this machine's
 * end of the route to it.
 */
record RemoteEngine(
    String name, InetAddress ourAddress, RemoteJMeterEngine remote, Duration patience) {
  private static final int BUSY_PAUSE_MILLIS = 20;

  static RemoteEngine connect(String name, Duration patience) throws InterruptedException {
    InetSocketAddress address = Rmi.address(name);
    InetAddress ourAddress;
    try (var probe = new Socket()) {
      probe.connect(address, (int) patience.toMillis());
      ourAddress = probe.getLocalAddress();
    } catch (IOException e) {
      throw new LoadTestException(
          "Cannot reach engine %s (%s). Start it there with: jmeter/engine %s"
              .formatted(name, e.getMessage(), name));
    }
    var remote =
        call(
            name,
            patience,
            "Check that it is an engine, with a copy of " + Rmi.key() + ".",
            () ->
                LocateRegistry.getRegistry(
                        address.getAddress().getHostAddress(),
                        address.getPort(),
                        RmiUtils.createClientSocketFactory())
                    .lookup("JMeterEngine"));
    return new RemoteEngine(name, ourAddress, (RemoteJMeterEngine) remote, patience);
  }

  /** Returns as soon as the engine has begun. */
  void start(HashTree plan, Map<String, String> properties) throws InterruptedException {
    call(
        name,
        patience,
        "Check that it runs, from this version of the project, and serves nobody else.",
        () -> {
          configure(plan);
          remote.rsetProperties(new HashMap<>(properties));
          remote.rrunTest();
          return plan;
        });
  }

  private void configure(HashTree plan) throws RemoteException, InterruptedException {
    while (true) {
      try {
        remote.rconfigure(plan, name, new File("."), "echo.jmx");
        return;
      } catch (IllegalStateException busy) {
        // An engine reports a run a moment before it is free for the next.
        Thread.sleep(BUSY_PAUSE_MILLIS);
      }
    }
  }

  /** Runs on a thread of its own, since JMeter's sockets have no time limits. */
  private static <T> T call(String name, Duration patience, String cure, Callable<T> work)
      throws InterruptedException {
    var task = new FutureTask<>(work);
    var thread = new Thread(task, "call to " + name);
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new LoadTestException("Engine %s failed (%s). %s".formatted(name, Rmi.reason(e), cure));
    } catch (TimeoutException e) {
      throw new LoadTestException(
          "Engine %s was silent or busy for %s s. %s".formatted(name, patience.toSeconds(), cure));
    } finally {
      task.cancel(true);
    }
  }
}
