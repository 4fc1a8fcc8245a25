package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.Case;
import dev.penstock.benchmarks.Entry;
import dev.penstock.benchmarks.Size;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.Suite;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Whole command-line clients of libpq, ODBC, pgjdbc and Penstock fetch and print the same rows. */
public final class InterfacesSuite implements Suite {
  private @Nullable Venue venue;

  @Override
  public String name() {
    return "interfaces";
  }

  @Override
  public List<Case> cases(Size size) {
    return Plan.of(size).stream().map(this::caseOf).toList();
  }

  @Override
  public boolean takesHost() {
    return true;
  }

  @Override
  public void setUp(Stage stage) throws Exception {
    Set<String> chosen = stage.cases().stream().map(Case::name).collect(Collectors.toSet());
    venue =
        new Venue(
            stage,
            Plan.of(stage.size()).stream()
                .map(Plan.Line::trial)
                .filter(trial -> chosen.contains(trial.name()))
                .toList());
  }

  private Case caseOf(Plan.Line line) {
    Trial trial = line.trial();
    List<Entry> entries = line.methods().stream().map(method -> entryOf(method, trial)).toList();
    return new Case(trial.name(), trial.work() == Trial.Work.LOOKUPS ? "lookups" : "rows", entries)
        .factor("work", Trial.word(trial.work()))
        .factor("transport", Trial.word(trial.transport()))
        .factor("connection", Trial.word(trial.connection()))
        .factor("output", Trial.word(trial.output()))
        .factor("tls", trial.tls() ? "on" : "off")
        // Cases that differ only in transport or TLS are compared with each other.
        .inGroup(trial.work() + " " + trial.connection() + " " + trial.output())
        .turns(line.turns())
        .at(() -> venue().address(trial.transport()));
  }

  private Entry entryOf(Method method, Trial trial) {
    return method.contender().asProcess((address, unused) -> venue().open(method, trial, address));
  }

  private Venue venue() {
    return Objects.requireNonNull(venue);
  }
}
