/** Opens, lends and retires connections. */
@NullMarked
package dev.penstock.internal.pool;

import org.jspecify.annotations.NullMarked;
