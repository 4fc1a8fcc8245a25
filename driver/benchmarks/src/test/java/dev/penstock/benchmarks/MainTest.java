package dev.penstock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @Test
  void choosesCasesAndContendersByPattern() {
    var listed = new StringWriter();

    int status =
        Main.commandLine()
            .setOut(new PrintWriter(listed))
            .execute("echo", "--list", "--case", "*-1*,batch", "--only", "pg*");

    assertThat(status).isZero();
    assertThat(listed.toString().lines())
        .containsExactly(
            "in-flight-1: [pgjdbc, pgadba]",
            "in-flight-16: [pgjdbc, pgadba]",
            "batch: [pgjdbc, pgadba]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "ecco | Unknown suite 'ecco'. Choose from [",
        "echo --case batch,big | Unknown case 'big'. Choose from [in-flight-1,",
        "echo --only mysql | Unknown contender 'mysql'. Choose from [penstock,",
        "pool --turns 0 | --turns must be 1 or more, not 0",
        "echo --quick --full | not both",
        "echo --list --host 127.0.0.1 | Leave out --host",
        "echo --only vertx --case timeout-256 | None of [vertx] takes part in [timeout-256]"
      })
  void explainsBadArguments(String arguments, String message) {
    var errors = new StringWriter();

    int status = Main.commandLine().setErr(new PrintWriter(errors)).execute(arguments.split(" "));

    assertThat(status).isEqualTo(2);
    assertThat(errors.toString()).contains(message);
  }
}
