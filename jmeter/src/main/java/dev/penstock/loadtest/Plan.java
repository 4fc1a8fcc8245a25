package dev.penstock.loadtest;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.jmeter.engine.StandardJMeterEngine;
import org.apache.jmeter.save.SaveService;
import org.apache.jmeter.util.JMeterUtils;
import org.apache.jorphan.collections.HashTree;
import org.jspecify.annotations.Nullable;

/** The JMeter plan, aimed at one service. It runs on remote engines, or else in this JVM. */
final class Plan {
  private static final String UNTIL_STOPPED = "-1";

  private final Path file;
  private final String url;
  private final @Nullable Engines remote;

  /** {@code module} is the folder that holds the plan. */
  Plan(Path module, String url, @Nullable Engines remote) {
    this.file = module.resolve("echo.jmx");
    this.url = url;
    this.remote = remote;
  }

  int engineCount() {
    return remote == null ? 1 : remote.engines().size();
  }

  Measurement run(String route, int threads, Quota quota) throws IOException, InterruptedException {
    if (remote != null) {
      return remote.run(this, route, threads, quota);
    }
    properties(route, threads, 1).forEach(JMeterUtils::setProperty);
    var recorder = new Recorder(threads, quota);
    var engine = new StandardJMeterEngine();
    engine.configure(with(recorder));
    engine.run();
    return recorder.measurement();
  }

  /** A fresh copy of the plan, with a listener added. */
  HashTree with(Object listener) throws IOException {
    HashTree tree = SaveService.loadTree(file.toFile());
    HashTree testPlan = tree.getTree(tree.getArray()[0]);
    testPlan.add(testPlan.getArray()[0], listener);
    return tree;
  }

  Map<String, String> properties(String route, int threads, long firstValue) {
    return Map.of(
        "url", url,
        "route", route,
        "threads", Integer.toString(threads),
        "requests", UNTIL_STOPPED,
        "first", Long.toString(firstValue));
  }
}
