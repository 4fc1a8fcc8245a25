/** The suite of arrays in text and in binary, after Mikko Tiihonen's study of 2011. */
@NullMarked
package dev.penstock.benchmarks.arrays;

import org.jspecify.annotations.NullMarked;
