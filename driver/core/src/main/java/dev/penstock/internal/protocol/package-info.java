/** Login, the pipeline and the statement cache. No sockets, threads or clocks. */
@NullMarked
package dev.penstock.internal.protocol;

import org.jspecify.annotations.NullMarked;
