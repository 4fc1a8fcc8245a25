package dev.penstock.loadtest;

import java.io.Serializable;
import java.rmi.RemoteException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.jmeter.testelement.TestStateListener;

/**
 * Records an engine's share of a run, and sends it when the run is over. JMeter's own remote
 * listeners send samples during the run, in whole milliseconds.
 */
final class RemoteRecorder extends Recorder implements TestStateListener {
  private final Orders orders;
  private final CountDownLatch ended = new CountDownLatch(1);

  /** Travels in the plan, and becomes a recorder when the engine reads it. */
  record Orders(String engine, int threads, Quota quota, Controller controller)
      implements Serializable {
    private Object readResolve() {
      return new RemoteRecorder(this);
    }
  }

  private RemoteRecorder(Orders orders) {
    super(orders.threads(), orders.quota());
    this.orders = orders;
  }

  @Override
  void beforeStart() {
    try {
      orders.controller().awaitStart(orders.engine());
    } catch (RemoteException e) {
      abandon(e);
    }
  }

  @Override
  public void testStarted(String host) {
    testStarted();
  }

  @Override
  public void testStarted() {
    new Thread(this::showSignsOfLife, "signs of life").start();
  }

  @Override
  public void testEnded(String host) {
    testEnded();
  }

  @Override
  public void testEnded() {
    try {
      report();
    } catch (RemoteException e) {
      System.err.println("The run was not reported: " + Rmi.reason(e));
    } finally {
      ended.countDown();
    }
  }

  private void report() throws RemoteException {
    try {
      orders.controller().finished(orders.engine(), measurement());
    } catch (LoadTestException e) {
      orders.controller().failed(orders.engine(), String.valueOf(e.getMessage()));
    }
  }

  private void showSignsOfLife() {
    try {
      while (!ended.await(1, TimeUnit.SECONDS)) {
        orders.controller().alive(orders.engine());
      }
    } catch (RemoteException | InterruptedException e) {
      abandon(e);
    }
  }

  private void abandon(Exception cause) {
    fail("The controller was lost: " + Rmi.reason(cause));
  }
}
