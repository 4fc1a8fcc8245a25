/** The login: passwords, SCRAM, and what the client demands of the server. */
@NullMarked
package dev.penstock.internal.protocol.auth;

import org.jspecify.annotations.NullMarked;
