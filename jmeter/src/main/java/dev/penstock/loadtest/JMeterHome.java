package dev.penstock.loadtest;

import java.nio.file.Path;
import java.util.prefs.Preferences;
import org.apache.jmeter.util.JMeterUtils;

/** The settings that the build unpacks in place of an installed JMeter. */
final class JMeterHome {
  private JMeterHome() {}

  /** Must come before any other use of JMeter. {@code module} is the folder that holds the plan. */
  static void load(Path module) {
    Path home = module.resolve("target/jmeter-home");
    System.setProperty("java.awt.headless", "true");
    // JMeter's threads load these, and each prints a trace if Ctrl-C has come first.
    Preferences.userRoot();
    JMeterUtils.setJMeterHome(home.toString());
    JMeterUtils.loadJMeterProperties(home.resolve("bin/jmeter.properties").toString());
  }
}
