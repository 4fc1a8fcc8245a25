/** A JMeter sampler that runs a file of SQL through Penstock, or through pgjdbc with HikariCP. */
@NullMarked
package dev.penstock.sampler;

import org.jspecify.annotations.NullMarked;
