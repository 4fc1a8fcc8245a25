package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;

/** Gets a contender ready for one case, off the clock. */
public interface Opener {
  /** The setting is one of the entry's, or empty if it has none. */
  Runner open(Address address, String setting) throws Exception;
}
