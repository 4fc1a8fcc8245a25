package dev.penstock.loadtest;

import java.io.IOException;
import java.nio.file.Path;
import java.util.prefs.Preferences;
import org.apache.jmeter.engine.StandardJMeterEngine;
import org.apache.jmeter.save.SaveService;
import org.apache.jmeter.util.JMeterUtils;
import org.apache.jorphan.collections.HashTree;

/** The JMeter plan, aimed at one service and run in this JVM. */
final class Plan {
  private static final String UNTIL_STOPPED = "-1";

  private final Path file;
  private final String url;

  /** {@code module} is the folder that holds the plan. */
  Plan(Path module, String url) {
    this.file = module.resolve("echo.jmx");
    this.url = url;
    Path home = module.resolve("target/jmeter-home");
    System.setProperty("java.awt.headless", "true");
    // JMeter's threads load these, and each prints a trace if Ctrl-C has come first.
    Preferences.userRoot();
    JMeterUtils.setJMeterHome(home.toString());
    JMeterUtils.loadJMeterProperties(home.resolve("bin/jmeter.properties").toString());
  }

  Measurement run(String route, int threads, Quota quota) throws IOException {
    JMeterUtils.setProperty("url", url);
    JMeterUtils.setProperty("route", route);
    JMeterUtils.setProperty("threads", Integer.toString(threads));
    JMeterUtils.setProperty("requests", UNTIL_STOPPED);

    HashTree tree = SaveService.loadTree(file.toFile());
    var recorder = new Recorder(threads, quota);
    HashTree testPlan = tree.getTree(tree.getArray()[0]);
    testPlan.add(testPlan.getArray()[0], recorder);

    var engine = new StandardJMeterEngine();
    engine.configure(tree);
    engine.run();
    return recorder.measurement();
  }
}
