/** The program behind {@code jmeter/run}: it runs a JMeter plan many times in one warm JVM. */
@NullMarked
package dev.penstock.loadtest;

import org.jspecify.annotations.NullMarked;
