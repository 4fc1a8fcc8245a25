/** What the ADBA and everyday fronts both need to hand work between threads. */
@NullMarked
package dev.penstock.internal.front;

import org.jspecify.annotations.NullMarked;
