package dev.penstock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.benchmarks.client.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The harness, on runners whose figures are made up. */
@Timeout(60)
class HarnessTest {
  private static final long SECOND = 1_000_000_000;
  private static final Contender OURS = Contender.penstock("ours");
  private static final Contender OTHER = Contender.reference("other");

  @TempDir Path folder;

  @Test
  void reportsEveryTurnOfTheFastestSetting() throws Exception {
    Entry tunable = OURS.asProcess((at, setting) -> steady(Long.parseLong(setting)), "10", "300");
    Case row = newCase("a", tunable, OTHER.asProcess((at, setting) -> steady(150)));

    TinyRun run = run(row.factor("link", "slow").factor("size", 5).unranked().turns(4));

    assertThat(run.sound()).isTrue();
    assertThat(run.column("a", "ours", "turn")).containsExactly("1", "2", "3", "4");
    assertThat(run.rows().get(0))
        .containsEntry("format", "1")
        .containsEntry("factors", "link=slow;size=5")
        .containsEntry("role", "penstock")
        .containsEntry("setting", "300")
        .containsEntry("ranked", "false")
        .containsEntry("per_second", "300")
        .containsEntry("cpu_us_each", "2")
        .containsEntry("startup_ms", "1.5")
        .containsEntry("bytes_each", "");
    assertThat(run.printed().replaceAll(" +", " "))
        .contains("a (not ranked)\n", "ours (300) 300 1.00 300 to 300 2.00 1.50\n other 150 0.50");
  }

  @Test
  void onlyOurOwnProblemsFailTheRun() throws Exception {
    Opener wrong = failing(Problem.wrong("\"1\",\nnot 2"));

    TinyRun others =
        run(
            newCase(
                "a", OTHER.asProcess(wrong), OURS.asProcess(failing(Problem.unavailable("x")))));

    assertThat(others.sound()).isTrue();
    assertThat(others.column("a", "other", "problem"))
        .containsExactly("wrong result: \"1\", not 2");
    assertThat(others.column("a", "other", "per_second")).containsExactly("");
    assertThat(others.printed()).contains("ours: not available: x");
    assertThat(run(newCase("a", OURS.asProcess(wrong))).sound()).isFalse();
  }

  @Test
  void aFailedCheckTakesOutTheEntryAndResets() throws Exception {
    var resets = new ArrayList<String>();
    Case row =
        newCase("a", OURS.asProcess((at, setting) -> steady(1)))
            .turns(3)
            .checkedBy(
                turn -> {
                  if (resets.size() == 1) {
                    throw Problem.wrong("a row is missing");
                  }
                })
            .resetBy(() -> resets.add("reset"));

    assertThat(run(row).column("a", "ours", "problem"))
        .containsExactly("wrong result: a row is missing");
    assertThat(resets).hasSize(2);
  }

  @Test
  void theCasesOfAGroupTakeTurnsTogether() throws Exception {
    var order = new ArrayList<String>();
    Entry entry = OURS.asProcess((at, setting) -> steady(1));

    run(
        newCase("a", entry).inGroup("both").turns(2).resetBy(() -> order.add("a")),
        newCase("b", entry).inGroup("both").turns(2).resetBy(() -> order.add("b")));

    assertThat(order).hasSize(4);
    assertThat(order.subList(0, 2)).containsExactlyInAnyOrder("a", "b");
  }

  @Test
  void aFailedOrHungProgramIsAProblem() throws Exception {
    TinyRun run =
        run(
            newCase("ends", shell("true", Duration.ofMinutes(1))),
            newCase("fails", shell("echo no such table >&2; exit 3", Duration.ofMinutes(1))),
            newCase("hangs", shell("exec sleep 600", Duration.ZERO)));

    assertThat(run.column("ends", "other", "count")).containsExactly("7");
    assertThat(run.column("fails", "other", "problem"))
        .containsExactly("failed: sh ended with status 3: no such table");
    assertThat(run.column("hangs", "other", "problem"))
        .containsExactly("sh did not end within 0 s");
  }

  @Test
  void aJvmThatDiesIsReportedAndReplaced() throws Exception {
    TinyRun run = TinyRun.of(new Crashing(), folder);

    assertThat(run.sound()).isFalse();
    assertThat(run.column("dies", "ours", "problem").get(0)).contains("its JVM ended");
    assertThat(run.column("lives", "ours", "cpu_us_each")).containsExactly("2");
  }

  private TinyRun run(Case... cases) throws Exception {
    return TinyRun.of(new Listed(List.of(cases)), folder);
  }

  private static Case newCase(String name, Entry... entries) {
    return new Case(name, "rows", List.of(entries)).at(() -> new Address("unused", 0, "", ""));
  }

  private static Runner steady(long rate) {
    return length ->
        Sample.of(rate, SECOND).with(Figure.CPU, rate * 2000).with(Figure.STARTUP, 1_500_000);
  }

  private static Opener failing(Problem problem) {
    return (address, setting) -> {
      throw problem;
    };
  }

  private static Entry shell(String script, Duration patience) {
    return OTHER.asProcess(
        (at, setting) ->
            length -> Programs.run(new ProcessBuilder("sh", "-c", script), patience).sample(7));
  }

  private static class Listed implements Suite {
    private final List<Case> cases;

    Listed(List<Case> cases) {
      this.cases = cases;
    }

    @Override
    public String name() {
      return "made-up";
    }

    @Override
    public List<Case> cases(Size size) {
      return cases;
    }

    @Override
    public void setUp(Stage stage) {}
  }

  public static final class Crashing extends Listed {
    public Crashing() {
      super(
          List.of(
              newCase("dies", OURS.inJvm((at, setting) -> Crashing::halt)),
              newCase("lives", OURS.inJvm((at, setting) -> steady(1)))));
    }

    private static Sample halt(Duration length) {
      Runtime.getRuntime().halt(1);
      throw new AssertionError();
    }
  }
}
