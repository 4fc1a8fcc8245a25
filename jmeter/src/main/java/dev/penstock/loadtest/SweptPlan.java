package dev.penstock.loadtest;

import com.thoughtworks.xstream.mapper.CannotResolveClassException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.jmeter.JMeter;
import org.apache.jmeter.control.LoopController;
import org.apache.jmeter.control.TransactionController;
import org.apache.jmeter.engine.util.CompoundVariable;
import org.apache.jmeter.reporters.ResultCollector;
import org.apache.jmeter.save.SaveService;
import org.apache.jmeter.services.FileServer;
import org.apache.jmeter.testelement.TestPlan;
import org.apache.jmeter.threads.AbstractThreadGroup;
import org.apache.jmeter.threads.PostThreadGroup;
import org.apache.jmeter.threads.SetupThreadGroup;
import org.apache.jmeter.threads.ThreadGroup;
import org.apache.jmeter.timers.Timer;
import org.apache.jorphan.collections.HashTree;
import org.apache.jorphan.collections.SearchByClass;
import org.jspecify.annotations.Nullable;

/** A JMeter plan whose threads and length are set anew for each run. The file is only read. */
final class SweptPlan {
  private static final Set<String> GOES_ON =
      Set.of(
          AbstractThreadGroup.ON_SAMPLE_ERROR_CONTINUE,
          AbstractThreadGroup.ON_SAMPLE_ERROR_START_NEXT_LOOP);

  /** How a run's threads behave. {@code loops} is negative for as many as the time allows. */
  record Shape(int threads, int loops, int rampSeconds, int seconds, boolean keepsTimers) {}

  private final Path file;
  private final List<Integer> weights;

  SweptPlan(Path file) {
    this.file = file;
    FileServer.getFileServer().setBaseForScript(file.toAbsolutePath().toFile());
    HashTree tree = load();
    List<ThreadGroup> groups = groupsOf(tree);
    if (groups.isEmpty()) {
      throw new LoadTestException(file + " has no enabled Thread Group with threads. Add one.");
    }
    if (groups.size() > 1 && ((TestPlan) tree.getArray()[0]).isSerialized()) {
      throw new LoadTestException(
          file + " runs its thread groups one after another. Enable one at a time.");
    }
    List<Integer> stated = groups.stream().map(SweptPlan::statedThreads).toList();
    weights = stated.contains(-1) ? stated.stream().map(unknown -> 1).toList() : stated;
  }

  int groupCount() {
    return weights.size();
  }

  /** Each group gets a thread, and each further one goes to the group furthest below its share. */
  List<Integer> divide(int threads) {
    int[] shares = new int[weights.size()];
    Arrays.fill(shares, 1);
    for (int given = shares.length; given < threads; given++) {
      int neediest = 0;
      for (int i = 1; i < shares.length; i++) {
        if ((shares[i] + 0.5) / weights.get(i) < (shares[neediest] + 0.5) / weights.get(neediest)) {
          neediest = i;
        }
      }
      shares[neediest]++;
    }
    return Arrays.stream(shares).boxed().toList();
  }

  /** A fresh copy for one run. The listener hears all but the setUp and tearDown groups. */
  HashTree shaped(Shape shape, Object listener) {
    HashTree tree = load();
    // The plan's own listeners would add every run to the user's files.
    remove(tree, ResultCollector.class::isInstance);
    if (!shape.keepsTimers()) {
      remove(tree, Timer.class::isInstance);
    }
    // A parent sample would hide the samples within it from the listener.
    find(tree, TransactionController.class).forEach(c -> c.setGenerateParentSample(false));
    List<ThreadGroup> groups = groupsOf(tree);
    List<Integer> shares = divide(shape.threads());
    for (int i = 0; i < groups.size(); i++) {
      reshape(groups.get(i), shares.get(i), shape);
      tree.getTree(tree.getArray()[0]).add(groups.get(i), listener);
    }
    return tree;
  }

  private static void reshape(ThreadGroup group, int threads, Shape shape) {
    var loop = new LoopController();
    loop.setLoops(shape.loops());
    group.setSamplerController(loop);
    group.setNumThreads(threads);
    group.setRampUp(shape.rampSeconds());
    group.setScheduler(true);
    group.setDelay(0);
    group.setDuration(shape.seconds());
    if (!GOES_ON.contains(group.getPropertyAsString(AbstractThreadGroup.ON_SAMPLE_ERROR))) {
      group.setProperty(
          AbstractThreadGroup.ON_SAMPLE_ERROR, AbstractThreadGroup.ON_SAMPLE_ERROR_START_NEXT_LOOP);
    }
  }

  private HashTree load() {
    try {
      HashTree tree = JMeter.convertSubTree(SaveService.loadTree(file.toFile()), false);
      if (tree.size() != 1 || !(tree.getArray()[0] instanceof TestPlan)) {
        throw new LoadTestException(file + " holds no enabled Test Plan. Save the whole plan.");
      }
      return tree;
    } catch (LoadTestException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof CannotResolveClassException && isPlanElement(cause.getMessage())) {
          throw new LoadTestException(
              "%s uses %s, which jmeter/run does not have. Remove it, or run the plan in your own JMeter and give its results to analysis/report."
                  .formatted(file, cause.getMessage()));
        }
      }
      throw new LoadTestException(
          file + " is no plan that JMeter can read. Open it in JMeter, and save it as .jmx.");
    }
  }

  /** The root of some other XML file is not found either, but has no package in its name. */
  private static boolean isPlanElement(@Nullable String missing) {
    return missing != null && missing.contains(".");
  }

  private List<ThreadGroup> groupsOf(HashTree tree) {
    var groups = new ArrayList<ThreadGroup>();
    for (Object element : tree.list(tree.getArray()[0])) {
      if (element instanceof SetupThreadGroup || element instanceof PostThreadGroup) {
        continue;
      }
      if (element instanceof ThreadGroup group) {
        if (statedThreads(group) != 0) {
          groups.add(group);
        }
      } else if (element instanceof AbstractThreadGroup other) {
        throw new LoadTestException(
            "%s: the group \"%s\" has no number of threads to set. Use a plain Thread Group."
                .formatted(file, other.getName()));
      }
    }
    return groups;
  }

  /** -1 if the number comes from a variable, which has no value until the plan runs. */
  private static int statedThreads(ThreadGroup group) {
    String stated = group.getPropertyAsString(AbstractThreadGroup.NUM_THREADS);
    String value = new CompoundVariable(stated).execute().strip();
    return value.matches("[0-9]{1,9}") ? Integer.parseInt(value) : -1;
  }

  private static <T> List<T> find(HashTree tree, Class<T> type) {
    var search = new SearchByClass<>(type);
    tree.traverse(search);
    return List.copyOf(search.getSearchResults());
  }

  private static void remove(HashTree tree, Predicate<Object> isUnwanted) {
    for (Object element : tree.getArray()) {
      if (isUnwanted.test(element)) {
        tree.remove(element);
      } else {
        remove(tree.getTree(element), isUnwanted);
      }
    }
  }
}
