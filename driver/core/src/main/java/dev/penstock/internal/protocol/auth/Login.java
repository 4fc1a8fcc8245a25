package dev.penstock.internal.protocol.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.Unicode;
import dev.penstock.internal.wire.WireBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The conversation from the startup message until the server is ready. A failure's message is a
 * clause, for the caller to say where it happened.
 */
public final class Login {
  private static final String ROLE_QUERY =
      "select pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')::bool";

  private final WireBuffer out;
  private final Backend backend;
  private final String user;
  private final Supplier<@Nullable Password> passwords;
  private final LoginRules rules;
  private final ScramKeys keys;
  private final OAuthBearer oauth;
  private final @Nullable X509Certificate certificate;

  /** Set from the start of a SCRAM exchange until the server has proved itself. */
  private @Nullable Scram scram;

  private @Nullable Password used;
  private boolean challenged;
  private boolean authenticated;

  /** The certificate is the server's, or null without TLS. */
  public Login(
      WireBuffer out,
      Backend backend,
      String user,
      Supplier<@Nullable Password> passwords,
      LoginRules rules,
      ScramKeys keys,
      OAuthBearer oauth,
      @Nullable X509Certificate certificate) {
    this.out = out;
    this.backend = backend;
    this.user = user;
    this.passwords = passwords;
    this.rules = rules;
    this.keys = keys;
    this.oauth = oauth;
    this.certificate = certificate;
  }

  /** Writes the startup message, with these parameters beside the driver's own. */
  public void start(Map<String, String> parameters) {
    backend.onRole(null, false);
    Map<String, String> startup = new LinkedHashMap<>();
    startup.put("user", user);
    // No DateStyle: here it would also override the order of day and month that a database sets.
    startup.put("client_encoding", "UTF8");
    startup.putAll(parameters);
    Frontend.startup(out, startup);
  }

  /** Whether acting on the open message may block or take long, to find or stretch a password. */
  public static boolean isSlow(MessageReader in) {
    boolean slow = in.type() == 'R' && !Set.of(0, 12).contains(in.int32());
    in.rewind();
    return slow;
  }

  /**
   * Acts on the open message, and returns whether the server is ready.
   *
   * @throws RuntimeException if the login has failed
   */
  public boolean receive(MessageReader in) {
    char type = in.type();
    if (type == 'E') {
      throw oauth.explain(in.fields());
    } else if (type == 'R' && !authenticated) {
      authenticate(in);
    } else if (type != 'N' && !authenticated) {
      throw in.unexpected();
    } else {
      switch (type) {
        case 'S' -> backend.onParameterStatus(in);
        case 'K' -> backend.onKeyData(in);
        case 'D' -> onRole(in);
        case 'N', 'T', 'C', 'Z' -> {}
        default -> throw in.unexpected();
      }
    }
    return type == 'Z';
  }

  /**
   * Asks whether the server is a standby, unless it has said. Returns true if an answer is due.
   *
   * @param distrust whether what it has said may be a pooler's old news
   */
  public boolean askRole(boolean distrust) {
    boolean asks = distrust || !backend.knowsRole();
    if (asks) {
      Frontend.query(out, ROLE_QUERY);
    }
    return asks;
  }

  private void onRole(MessageReader in) {
    in.skip(2 + 4); // the count of columns, and the first one's length
    boolean standby = in.int8() == 't';
    in.skip(4);
    backend.onRole(standby, in.int8() == 't');
  }

  /** Where the password that was sent came from, if one was. */
  public @Nullable String passwordOrigin() {
    return used == null ? null : used.origin();
  }

  private void authenticate(MessageReader in) {
    int request = in.int32();
    if (scram != null) {
      scram = scram.receive(request, in, out) ? null : scram;
      return;
    } else if (oauth.receive(request, in, out)) {
      return;
    } else if (request == 0) {
      if (!challenged) {
        rules.requireAllowed("none");
      }
      authenticated = true;
      return;
    } else if (challenged) {
      throw in.unexpected();
    }
    challenged = true;
    switch (request) {
      case 3 -> {
        rules.requireAllowed("password");
        Frontend.password(out, password());
      }
      case 5 -> {
        rules.requireAllowed("md5");
        String secret = md5(password() + user, new byte[0]);
        Frontend.password(out, "md5" + md5(secret, in.rest()));
      }
      case 10 -> startSasl(in);
      case 7 -> throw unsupported("GSSAPI");
      case 9 -> throw unsupported("SSPI");
      default -> throw in.unexpected();
    }
  }

  private void startSasl(MessageReader in) {
    List<String> mechanisms = new ArrayList<>();
    for (String name = in.cstring(); !name.isEmpty(); name = in.cstring()) {
      mechanisms.add(name);
    }
    boolean offersScram = mechanisms.contains(Scram.PLAIN) || mechanisms.contains(Scram.BOUND);
    if (!offersScram && mechanisms.contains(OAuthBearer.MECHANISM)) {
      rules.requireAllowed("oauth");
      oauth.start(out);
      return;
    } else if (!offersScram) {
      throw unsupported(String.join(" or ", mechanisms));
    } else if (certificate == null && mechanisms.contains(Scram.BOUND)) {
      throw Failures.of(
          Failures.LOGIN_REFUSED,
          "the server offers channel binding though the connection has no TLS, so something in between has removed it");
    }
    rules.requireAllowed("scram-sha-256");
    scram = new Scram(mechanisms, rules.channelBinding(), certificate, this::password, keys, out);
  }

  private String password() {
    try {
      used = passwords.get();
    } catch (Throwable e) { // Its text is the application's to show, as the cause.
      String message = "the source of the password threw " + e.getClass().getName();
      throw Failures.of(Failures.LOGIN_REFUSED, message, null, e);
    }
    if (used == null || used.text().isEmpty()) {
      used = null;
      throw Failures.of(
          Failures.LOGIN_REFUSED,
          "the server wants a password; give one in the URL, to the builder, in PGPASSWORD or in ~/.pgpass");
    } else if (!Unicode.fitsCString(used.text())) {
      throw Failures.of(
          Failures.LOGIN_REFUSED, "the password holds a NUL or half of a surrogate pair");
    }
    return used.text();
  }

  private static PenstockException unsupported(String method) {
    return Failures.of(
        Failures.LOGIN_REFUSED,
        "the server asks for %s, but Penstock logs in only by scram-sha-256, md5, password, oauth, cert, peer or trust"
            .formatted(method));
  }

  private static String md5(String text, byte[] salt) {
    try {
      MessageDigest digest = MessageDigest.getInstance("MD5");
      digest.update(text.getBytes(UTF_8));
      return HexFormat.of().formatHex(digest.digest(salt));
    } catch (NoSuchAlgorithmException e) {
      throw unsupported("md5, which this JVM lacks");
    }
  }
}
