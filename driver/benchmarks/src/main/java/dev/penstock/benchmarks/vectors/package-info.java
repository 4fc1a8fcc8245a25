/** Embeddings in pgvector. */
@NullMarked
package dev.penstock.benchmarks.vectors;

import org.jspecify.annotations.NullMarked;
