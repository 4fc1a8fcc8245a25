/** A WebFlux service that sends a value through PostgreSQL and back, in several ways. */
@NullMarked
package dev.penstock.example;

import org.jspecify.annotations.NullMarked;
