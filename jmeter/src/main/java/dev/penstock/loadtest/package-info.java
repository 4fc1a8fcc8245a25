/** The program behind {@code jmeter/run}: it runs the JMeter plan many times in one warm JVM. */
@NullMarked
package dev.penstock.loadtest;

import org.jspecify.annotations.NullMarked;
