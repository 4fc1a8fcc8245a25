/** ADBA's sessions, groups and operations, turned into the engine's calls. */
@NullMarked
package dev.penstock.internal.adba;

import org.jspecify.annotations.NullMarked;
