package dev.penstock.benchmarks.interfaces;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.interfaces.Method.Program;
import dev.penstock.benchmarks.interfaces.Trial.Output;
import dev.penstock.testkit.PostgresServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the suite's tiny run cannot show: that its checks bite, and how the clients fail. */
class ClientsTest {
  private static final String USER = "interfaces";

  @TempDir static Path folder;
  private static Clients clients;

  @BeforeAll
  static void trustAUser() throws Exception {
    clients = new Clients(Path.of("../..").toAbsolutePath(), folder);
    try (Connection connection = connect()) {
      connection.createStatement().execute("create user " + USER);
    }
    PostgresServer.shared().authenticate(USER, "trust");
  }

  @Test
  void otherBytesInAFileAreWrong() {
    assertThatThrownBy(() -> run(Program.LIBPQ, Output.FILE, "select 'ab'", "-s", "select 'ax'"))
        .isInstanceOf(Problem.class)
        .hasMessage("wrong result: the printed rows differ from the server's COPY at byte 1");
  }

  @Test
  void aRunThatPrintsNothingIsStillCounted() {
    assertThatThrownBy(
            () -> run(Program.LIBPQ, Output.NONE, "select 'ab'", "-s", "select 'a'", "-p", "0"))
        .isInstanceOf(Problem.class)
        .hasMessage("wrong result: 1 rows of 1 bytes instead of 1 of 2");
  }

  @ParameterizedTest
  @EnumSource(names = {"LIBPQ", "PENSTOCK"})
  void aValueMayBeLongerThanTheBuffer(Program program) throws Exception {
    String sql = "select repeat('x', 150000) || repeat(chr(9), 40000), null";

    assertThat(run(program, Output.FILE, sql, "-s", sql).units()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"PGJDBC", "PENSTOCK"})
  void aJavaClientSearchesNoJarsOfOthers(Program program) throws Exception {
    List<String> command = clients.command(program, new Address("unused", 0, "", ""), false, false);

    assertThat(command.get(command.indexOf("-cp") + 1)).doesNotContain("netty-", "bcprov-");
  }

  @Test
  void odbcRefusesAValueThatItWouldCut() {
    String sql = "select repeat('x', 1000)";

    assertThatThrownBy(() -> run(Program.ODBC, Output.FILE, sql, "-s", sql))
        .hasMessageContaining("A value is too long");
  }

  @ParameterizedTest
  @EnumSource(names = {"LIBPQ", "PENSTOCK"})
  void anErrorAmidAPipelineEndsTheClient(Program program) {
    String[] arguments = {"-s", "select 1 / (5 - $1)", "-n", "20", "-r", "-w", "8"};

    assertThatThrownBy(() -> run(program, Output.NULL, "select 1", arguments))
        .hasMessageContaining("division by zero");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-p 2", "-n 0", "-n x", "-n", "-z", "stray", "-y -a", "-w 2"})
  void javaAndCRefuseTheSameArguments(String bad) {
    String[] words = ("-c any -s any " + bad).split(" ");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Arguments(words))
        .satisfies(
            refusal ->
                assertThatThrownBy(() -> run(Program.LIBPQ, Output.NULL, "select 1", words))
                    .hasMessageContaining(refusal.getMessage()));
  }

  @Test
  void aHostIsReadWithLibpqsDefaults() {
    assertThat(RemoteHost.parse("ann@db.example:6432/shop"))
        .isEqualTo(new Address("db.example", 6432, "shop", "ann"));
    assertThat(RemoteHost.parse("postgresql://ann@db.example"))
        .isEqualTo(new Address("db.example", 5432, "ann", "ann"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ann:secret@db", "ann:a secret@db", "ann@db?password=secret", ""})
  void aBadHostIsRefusedUnquoted(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RemoteHost.parse(text))
        .withMessage("--host takes [USER@]HOST[:PORT][/DATABASE]. Put a password in ~/.pgpass.")
        .withNoCause();
  }

  private static Sample run(Program program, Output output, String rightSql, String... arguments)
      throws Exception {
    PostgresServer server = PostgresServer.shared();
    var address = new Address(server.host(), server.port(), server.database(), USER);
    List<String> command = clients.command(program, address, false, true);
    command.addAll(List.of(arguments));
    try (Connection connection = connect()) {
      var expected = new Expected(connection, rightSql, folder.resolve("expected"));
      return new ClientRunner(command, output, folder.resolve("printed"), expected)
          .turn(Duration.ZERO);
    }
  }

  private static Connection connect() throws Exception {
    PostgresServer server = PostgresServer.shared();
    return DriverManager.getConnection(server.jdbcUrl(), server.user(), server.password());
  }
}
