package dev.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ScriptedServerTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void answersAClientThatPrefersTls(boolean tls) throws IOException {
    try (var server =
        tls ? ScriptedServer.start(Identity.named("db").selfSigned()) : ScriptedServer.start()) {
      var psql = CompletableFuture.supplyAsync(() -> Psql.run(server.url(), Map.of(), "hello"));
      ScriptedConnection client = server.accept().logIn();
      client.expect("hello").answer("x".repeat(20_000));
      assertThat(client.isEncrypted()).isEqualTo(tls);
      assertThat(psql.join().output()).hasSize(20_000);
    }
  }
}
