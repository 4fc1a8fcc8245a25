package dev.penstock.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.scram.client.ScramClient;
import com.ongres.scram.common.StringPreparation;
import com.ongres.scram.common.exception.ScramException;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The conversation from the startup message to the first ReadyForQuery. */
public final class Login {
  private static final String SCRAM = "SCRAM-SHA-256";

  private final WireBuffer out;
  private final Backend backend;
  private final String user;
  private final @Nullable String password;

  /** Set from the start of a SCRAM exchange until the server has proved itself. */
  private @Nullable ScramClient scram;

  private boolean authenticated;

  /** Writes the startup message, with these parameters beside the driver's own. */
  public Login(
      WireBuffer out,
      Backend backend,
      String user,
      @Nullable String password,
      Map<String, String> parameters) {
    this.out = out;
    this.backend = backend;
    this.user = user;
    this.password = password;
    Map<String, String> startup = new LinkedHashMap<>();
    startup.put("user", user);
    // No DateStyle: here it would also override the order of day and month that a database sets.
    startup.put("client_encoding", "UTF8");

    startup.putAll(parameters);
    Frontend.startup(out, startup);
  }

  /**
   * Acts on the open message, and returns whether it was the last.
   *
   * @throws RuntimeException if the login has failed
   */
  public boolean receive(MessageReader in) {
    switch (in.type()) {
      case 'R' -> authenticate(in);
      case 'S' -> backend.onParameterStatus(in);
      case 'K' -> backend.onKeyData(in);
      case 'E' -> throw Failures.fromServer(Failures.readFields(in), null, "");
      case 'N' -> {}
      default -> {
        if (in.type() != 'Z' || !authenticated) {
          throw in.unexpected();
        }
        return true;
      }
    }
    return false;
  }

  private void authenticate(MessageReader in) {
    int request = in.int32();
    if (scram != null) {
      continueScram(scram, request, in);
      return;
    }
    switch (request) {
      case 0 -> authenticated = true;
      case 3 -> Frontend.password(out, password());
      case 5 -> {
        String secret = md5(password() + user, new byte[0]);
        Frontend.password(out, "md5" + md5(secret, in.rest()));
      }
      case 10 -> startScram(in);
      case 7 -> throw unsupported("GSSAPI");
      case 9 -> throw unsupported("SSPI");
      default -> throw in.unexpected();
    }
  }

  private void startScram(MessageReader in) {
    List<String> mechanisms = new ArrayList<>();
    for (String name = in.cstring(); !name.isEmpty(); name = in.cstring()) {
      mechanisms.add(name);
    }
    if (!mechanisms.contains(SCRAM)) {
      throw unsupported(String.join(" or ", mechanisms));
    }
    scram =
        ScramClient.builder()
            .advertisedMechanisms(List.of(SCRAM))
            .username("*") // the server goes by the startup message
            .password(password().toCharArray())
            .stringPreparation(StringPreparation.POSTGRESQL_PREPARATION)
            .build();
    Frontend.saslInitialResponse(out, SCRAM, scram.clientFirstMessage().toString().getBytes(UTF_8));
  }

  private void continueScram(ScramClient client, int request, MessageReader in) {
    String message = new String(in.rest(), UTF_8);
    try {
      if (request == 11) {
        client.serverFirstMessage(message);
        Frontend.saslResponse(out, client.clientFinalMessage().toString().getBytes(UTF_8));
      } else if (request == 12) {
        client.serverFinalMessage(message);
        scram = null;
      } else {
        throw new IllegalStateException("it left the exchange unfinished");
      }
    } catch (ScramException | IllegalStateException | IllegalArgumentException e) {
      throw Failures.of(
          Failures.LOGIN_REFUSED,
          "The server did not prove through SCRAM that it knows the password: " + e.getMessage());
    }
  }

  private String password() {
    if (password == null || password.isEmpty()) {
      throw Failures.of(
          Failures.LOGIN_REFUSED,
          "The server wants a password for \"%s\". Set the PASSWORD property.".formatted(user));
    }
    return password;
  }

  private static PenstockException unsupported(String method) {
    return Failures.of(
        Failures.LOGIN_REFUSED,
        "The server asks for %s. Penstock logs in by scram-sha-256, md5, password or trust."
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
