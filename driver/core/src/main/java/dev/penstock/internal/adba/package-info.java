/** ADBA's sessions, groups and operations, turned into requests. */
@NullMarked
package dev.penstock.internal.adba;

import org.jspecify.annotations.NullMarked;
