package dev.penstock.internal.protocol.auth;

import com.ongres.scram.common.ScramFunctions;
import com.ongres.scram.common.ScramMechanism;
import com.ongres.scram.common.ServerFirstMessage;
import com.ongres.scram.common.StringPreparation;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Remembers a pool's stretched password, which takes most of a login's time. Thread-safe. */
public final class ScramKeys {
  @SuppressWarnings("ArrayRecordComponent") // it is never compared
  private record Stretched(String password, String salt, int iterations, byte[] key) {}

  private volatile @Nullable Stretched last;

  byte[] keyFor(String password, ServerFirstMessage challenge) {
    String salt = challenge.getSalt();
    int iterations = challenge.getIterationCount();
    Stretched known = last;
    if (known == null
        || !known.password.equals(password)
        || !known.salt.equals(salt)
        || known.iterations != iterations) {
      byte[] key =
          ScramFunctions.saltedPassword(
              ScramMechanism.SCRAM_SHA_256,
              StringPreparation.POSTGRESQL_PREPARATION,
              password.toCharArray(),
              Base64.getDecoder().decode(salt),
              iterations);
      known = new Stretched(password, salt, iterations, key);
      last = known;
    }
    return known.key.clone();
  }
}
