/** The network thread, the socket and deadlines. */
@NullMarked
package dev.penstock.internal.net;

import org.jspecify.annotations.NullMarked;
