package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;

/** One row of a suite: the same work, for each of its entries. */
public final class Case {
  final String unit;
  final List<Entry> entries;
  final Map<String, String> factors = new LinkedHashMap<>();
  boolean ranked = true;
  String group;
  OptionalInt turns = OptionalInt.empty();
  Optional<Supplier<Address>> address = Optional.empty();
  Duration roundTrip = Duration.ZERO;
  long bitsPerSecond;
  boolean countsRoundTrips;
  boolean countsWireBytes;
  Check check = turn -> {};
  Step reset = () -> {};

  private final String name;

  /** The unit is what a rate counts, such as "rows". */
  public Case(String name, String unit, List<Entry> entries) {
    this.name = name;
    this.unit = unit;
    this.entries = new ArrayList<>(entries);
    group = name;
  }

  public Case factor(String key, Object level) {
    factors.put(key, level.toString());
    return this;
  }

  /** Marks a case that is only reported, since its contenders do unequal work. */
  public Case unranked() {
    ranked = false;
    return this;
  }

  /** Interleaves the turns of all cases in a group, so that they compare with each other too. */
  public Case inGroup(String group) {
    this.group = group;
    return this;
  }

  /** Takes this many turns instead of the pace's. */
  public Case turns(int turns) {
    this.turns = OptionalInt.of(turns);
    return this;
  }

  /** Connects there instead of to the suite's first server. It is asked after the set-up. */
  public Case at(Supplier<Address> address) {
    this.address = Optional.of(address);
    return this;
  }

  /** Connects through a relay that adds this round trip. */
  public Case delayed(Duration roundTrip) {
    this.roundTrip = roundTrip;
    return this;
  }

  /** Connects through a relay with this bandwidth. */
  public Case throttled(long bitsPerSecond) {
    this.bitsPerSecond = bitsPerSecond;
    return this;
  }

  /** For one request in flight: with more, round trips overlap and cannot be told apart. */
  public Case countingRoundTrips() {
    countsRoundTrips = true;
    return this;
  }

  /** Without a relay, they are counted in an extra turn, so that counting slows no timed one. */
  public Case countingWireBytes() {
    countsWireBytes = true;
    return this;
  }

  /** Checks in the harness's JVM what each turn has left on the server. */
  public Case checkedBy(Check check) {
    this.check = check;
    return this;
  }

  /** Cleans up in the harness's JVM after each turn's check, and after a problem. */
  public Case resetBy(Step reset) {
    this.reset = reset;
    return this;
  }

  public String name() {
    return name;
  }

  public Optional<String> level(String factor) {
    return Optional.ofNullable(factors.get(factor));
  }

  boolean isRelayed() {
    return !roundTrip.isZero() || bitsPerSecond > 0 || countsRoundTrips;
  }

  /** Throws if a turn's effects are wrong. */
  public interface Check {
    void check(Sample turn) throws Exception;
  }

  /** Work that the harness does off the clock. */
  public interface Step {
    void run() throws Exception;
  }
}
