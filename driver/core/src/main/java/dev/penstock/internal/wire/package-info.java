/** Message framing. This layer sees bytes and nothing else. */
@NullMarked
package dev.penstock.internal.wire;

import org.jspecify.annotations.NullMarked;
