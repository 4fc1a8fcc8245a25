/** The properties that Penstock adds to those of ADBA. */
@NullMarked
package dev.penstock.config;

import org.jspecify.annotations.NullMarked;
