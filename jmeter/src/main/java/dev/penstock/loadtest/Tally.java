package dev.penstock.loadtest;

import java.rmi.RemoteException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The controller's side of one run: it starts the engines together, and adds up their shares. */
final class Tally implements Controller, AutoCloseable {
  private static final int CHECK_MILLIS = 100;

  private final List<String> engines;
  private final Set<String> connected = new HashSet<>();
  private final Map<String, Long> lastHeard = new HashMap<>();
  private final List<Measurement> shares = new ArrayList<>();
  private final Set<String> finished = new HashSet<>();
  private @Nullable String failure;
  private boolean closed;

  Tally(List<String> engines) {
    this.engines = engines;
  }

  /** Waits for every share, unless an engine fails or is silent for longer than the patience. */
  synchronized Measurement total(Duration patience) throws InterruptedException {
    engines.forEach(this::alive);
    while (failure == null && finished.size() < engines.size()) {
      for (String engine : engines) {
        long silence = System.nanoTime() - lastHeard.getOrDefault(engine, 0L);
        if (!finished.contains(engine) && silence > patience.toNanos()) {
          throw new LoadTestException(
              "Engine %s has been silent for %s s. Check that it runs, and can connect to this machine."
                  .formatted(engine, patience.toSeconds()));
        }
      }
      wait(CHECK_MILLIS);
    }
    if (failure != null) {
      throw new LoadTestException(failure);
    }
    return Measurement.together(shares);
  }

  @Override
  public synchronized void alive(String engine) {
    lastHeard.put(engine, System.nanoTime());
  }

  @Override
  public synchronized void awaitStart(String engine) throws RemoteException {
    connected.add(engine);
    notifyAll();
    try {
      while (connected.size() < engines.size()) {
        if (closed) {
          throw new RemoteException("The run was called off.");
        }
        wait();
      }
    } catch (InterruptedException e) {
      throw new RemoteException("The controller is stopping.", e);
    }
  }

  @Override
  public synchronized void finished(String engine, Measurement share) {
    finished.add(engine);
    shares.add(share);
    notifyAll();
  }

  @Override
  public synchronized void failed(String engine, String reason) {
    if (failure == null) {
      failure = "On engine " + engine + ": " + reason;
    }
    notifyAll();
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }
}
