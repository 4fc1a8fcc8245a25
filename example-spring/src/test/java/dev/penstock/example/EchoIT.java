package dev.penstock.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.Socket;
import java.net.URLEncoder;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The service with nothing set up for it: its database comes out of its own jar. */
class EchoIT {
  static final List<String> ROUTES =
      List.of("/async/", "/sync/", "/pooled/", "/none/", "/database/", "/r2dbc/");

  @AutoClose
  private static final RunningService SERVICE =
      new RunningService(Map.of("DATABASE_URL", "", "PENSTOCK_PG_BIN", "embedded"));

  @ParameterizedTest
  @FieldSource("ROUTES")
  void textComesBackUnchanged(String route) {
    for (String val :
        List.of(
            "hello",
            "",
            "it's \"quoted\"'; drop table t; --",
            "100% %41 %",
            "<script>alert(1)</script>&amp;",
            "a/b\\c?d#e",
            "$1 ? {val}",
            " two\r\nlines\t",
            "blåbær 水 🐘👩‍👩‍👧",
            "x".repeat(3000))) {
      var response = SERVICE.get(route + URLEncoder.encode(val, UTF_8).replace("+", "%20"));
      assertThat(response.body()).isEqualTo(val);
      assertThat(response.statusCode()).isEqualTo(200);
      assertThat(response.headers().firstValue("Content-Type"))
          .hasValue("text/plain;charset=UTF-8");
    }
  }

  @ParameterizedTest
  @FieldSource("ROUTES")
  void punctuationNeedsNoEscape(String route) {
    for (String val : List.of("a;b=c;d", ";", "a+b", "file.json", ".", "..", "1.5.", "it's,*")) {
      assertThat(SERVICE.get(route + val).body()).isEqualTo(val);
    }
  }

  @ParameterizedTest
  @FieldSource("ROUTES")
  void whatIsNotTextIsRefusedWithTheReason(String route) {
    Map.of("a%00b", "%00", "%FF", "UTF-8", "%F0%9F%90", "UTF-8")
        .forEach(
            (val, reason) -> {
              var response = SERVICE.get(route + val);
              assertThat(response.statusCode()).isEqualTo(400);
              assertThat(response.body()).contains(reason);
            });
  }

  @ParameterizedTest
  @FieldSource("ROUTES")
  void concurrentRequestsEachGetTheirOwnAnswer(String route) {
    var responses =
        IntStream.range(0, 100)
            .mapToObj(i -> SERVICE.send(route + i, BodyHandlers.ofString()))
            .toList();
    for (int i = 0; i < responses.size(); i++) {
      assertThat(responses.get(i).join().body()).isEqualTo(Integer.toString(i));
    }
  }

  @Test
  void otherPathsAreNotFound() {
    for (String path : List.of("/", "/async", "/async/a/b", "/other/a")) {
      assertThat(SERVICE.get(path).statusCode()).as(path).isEqualTo(404);
    }
  }

  @Test
  void unescapedBytesAreRefusedRatherThanGarbled() throws IOException {
    try (var socket = new Socket("127.0.0.1", SERVICE.port())) {
      socket.setSoTimeout(15_000);
      socket.getOutputStream().write("GET /none/blå HTTP/1.0\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .contains(" 400 ", "Percent-encode");
    }
  }
}
