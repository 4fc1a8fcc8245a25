package dev.penstock.model;

import dev.penstock.model.Program.Begin;
import dev.penstock.model.Program.Catch;
import dev.penstock.model.Program.Condition;
import dev.penstock.model.Program.End;
import dev.penstock.model.Program.Ending;
import dev.penstock.model.Program.Fault;
import dev.penstock.model.Program.Group;
import dev.penstock.model.Program.Kind;
import dev.penstock.model.Program.Op;
import dev.penstock.model.Program.Settings;
import dev.penstock.model.Program.Step;
import dev.penstock.model.Program.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Turns a seed into a program that the API accepts: operations may fail, but no call throws. */
final class Generator {
  private final SplittableRandom random;
  private final int faultPercent;
  private final int cancelPercent;
  private final List<Integer> operations = new ArrayList<>();
  private int lastId;
  private boolean inTransaction;
  private boolean hasSavepoint;

  private Generator(long seed) {
    random = new SplittableRandom(seed);
    faultPercent = pick(5, 15, 35);
    cancelPercent = pick(0, 0, 8, 25);
  }

  static Program program(long seed) {
    var generator = new Generator(seed);
    return new Program(seed, generator.settings(), generator.sessionSteps());
  }

  private Settings settings() {
    return new Settings(chance(25), chance(40), pick(0, 1, 2, 256), chance(30), pick(0, 15, 60));
  }

  private List<Step> sessionSteps() {
    List<Step> steps = new ArrayList<>();
    for (int left = random.nextInt(2, 16); left > 0; left--) {
      if (!inTransaction && chance(25)) {
        steps.add(new Begin(++lastId));
        inTransaction = true;
      } else if (inTransaction && chance(20)) {
        steps.add(end(pick(Ending.values())));
      } else if (chance(22)) {
        steps.add(group());
      } else {
        addDependent(steps);
      }
    }
    return steps;
  }

  private Group group() {
    int id = ++lastId;
    boolean independent = chance(35);
    boolean parallel = chance(25);
    boolean cancelled = chance(cancelPercent);
    List<Step> members = new ArrayList<>();
    for (int left = random.nextInt(5); left > 0; left--) {
      if (parallel || cancelled) {
        members.add(operation(parallel));
      } else if (inTransaction && chance(15)) {
        members.add(end(pick(Ending.COMMIT_MAYBE_ROLLBACK, Ending.BARE)));
      } else if (independent) {
        members.add(operation(false));
      } else {
        addDependent(members);
      }
    }
    Condition condition = chance(30) ? pick(Condition.values()) : Condition.NONE;
    int early = random.nextInt(members.size() + 1);
    return new Group(
        id, independent, parallel, condition, chance(50), chance(12), cancelled, early, members);
  }

  /** Adds what only a scope that admits a catch can hold, or else an ordinary operation. */
  private void addDependent(List<Step> steps) {
    if (chance(10)) {
      steps.add(new Catch(++lastId));
    } else if (hasSavepoint && chance(30)) {
      steps.add(new Catch(++lastId));
      steps.add(new Op(++lastId, Kind.ROLLBACK_TO_SAVEPOINT, Fault.NONE, List.of(), 0));
    } else if (inTransaction && chance(20)) {
      steps.add(new Op(++lastId, Kind.SAVEPOINT, Fault.NONE, List.of(), 0));
      hasSavepoint = true;
    } else {
      steps.add(operation(false));
    }
  }

  private End end(Ending ending) {
    inTransaction = false;
    hasSavepoint = false;
    return new End(
        ++lastId, ending, chance(15), ending == Ending.BARE && chance(2 * cancelPercent));
  }

  private Op operation(boolean parallel) {
    // A parallel member's place is known only from when it settles, which a stream may put off.
    Kind kind =
        chance(35)
            ? Kind.INSERT
            : pick(
                Kind.INSERT_RETURNING,
                Kind.BATCH,
                Kind.SCRIPT,
                Kind.CALL,
                Kind.READ,
                parallel ? Kind.READ : Kind.STREAM,
                Kind.LOCAL);
    Fault fault = chance(faultPercent) ? fault(kind) : Fault.NONE;
    List<Trait> traits = traits(kind, fault);
    int source = traits.contains(Trait.CHAINED) ? pick(operations.toArray(Integer[]::new)) : 0;
    operations.add(++lastId);
    return new Op(lastId, kind, fault, traits, source);
  }

  private Fault fault(Kind kind) {
    return switch (kind) {
      case LOCAL -> Fault.USER_CODE_THROWS;
      case SCRIPT, CALL ->
          pick(Fault.SYNTAX, Fault.CHECK, Fault.DEFERRED_CONSTRAINT, Fault.EXPIRES);
      case STREAM -> pick(Fault.SYNTAX, Fault.EXPIRES, Fault.BAD_PARAMETER, Fault.FAILED_PARAMETER);
      case READ -> pick(Fault.SYNTAX, Fault.EXPIRES, Fault.BAD_PARAMETER, Fault.USER_CODE_THROWS);
      default -> chance(15) ? Fault.USER_CODE_THROWS : pick(Fault.values());
    };
  }

  private List<Trait> traits(Kind kind, Fault fault) {
    boolean literal = kind == Kind.SCRIPT || kind == Kind.CALL;
    List<Trait> traits = new ArrayList<>();
    if (chance(cancelPercent)) {
      traits.add(Trait.CANCELLED);
    }
    if (kind != Kind.LOCAL && chance(traits.isEmpty() ? 5 : 60)) {
      traits.add(Trait.SLOW);
    }
    if (fault != Fault.EXPIRES && chance(15)) {
      traits.add(Trait.GENEROUS_TIMEOUT);
    }
    boolean parameterFault = fault == Fault.BAD_PARAMETER || fault == Fault.FAILED_PARAMETER;
    if (!literal && kind != Kind.LOCAL && !parameterFault && chance(20)) {
      traits.add(operations.isEmpty() || chance(50) ? Trait.LATE_PARAMETER : Trait.CHAINED);
    }
    if (!literal && inTransaction && chance(6)) {
      traits.add(Trait.VETOES);
    }
    return traits;
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
