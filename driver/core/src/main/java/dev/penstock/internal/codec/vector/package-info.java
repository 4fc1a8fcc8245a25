/** The wire formats of the pgvector extension. */
@NullMarked
package dev.penstock.internal.codec.vector;

import org.jspecify.annotations.NullMarked;
