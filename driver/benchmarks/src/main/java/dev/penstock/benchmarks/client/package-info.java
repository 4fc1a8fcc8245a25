/** The measured work, written once for each driver in that driver's own idiom. */
@NullMarked
package dev.penstock.benchmarks.client;

import org.jspecify.annotations.NullMarked;
