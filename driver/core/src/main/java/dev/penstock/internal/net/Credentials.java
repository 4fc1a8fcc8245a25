package dev.penstock.internal.net;

import dev.penstock.internal.protocol.auth.LoginRules;

/** Who logs in, with what, and by which methods. */
public record Credentials(String user, Passwords passwords, LoginRules rules) {}
