package dev.penstock.loadtest;

import java.rmi.Remote;
import java.rmi.RemoteException;

/** What engines call during a run. Each call fails once the run is over. */
interface Controller extends Remote {
  /** A sign of life, due every second. */
  void alive(String engine) throws RemoteException;

  /** Returns when the threads of all engines are connected. */
  void awaitStart(String engine) throws RemoteException;

  void finished(String engine, Measurement share) throws RemoteException;

  void failed(String engine, String reason) throws RemoteException;
}
