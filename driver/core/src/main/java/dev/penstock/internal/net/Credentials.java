package dev.penstock.internal.net;

import dev.penstock.internal.protocol.auth.LoginRules;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Who logs in, with what, and by which methods. */
public record Credentials(
    String user, Passwords passwords, @Nullable Supplier<?> tokens, LoginRules rules) {}
