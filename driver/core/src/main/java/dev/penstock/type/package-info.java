/** Values that the JDK has no class for, and ways to teach the driver more. */
@NullMarked
package dev.penstock.type;

import org.jspecify.annotations.NullMarked;
