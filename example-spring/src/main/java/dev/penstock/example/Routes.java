package dev.penstock.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.api.Database;
import java.util.Map;
import java.util.function.Function;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebInputException;
import reactor.core.publisher.Mono;

/** The HTTP routes. Those that echo differ only in the way that the value takes. */
@Configuration(proxyBeanMethods = false)
class Routes {
  static final MediaType TEXT = new MediaType(MediaType.TEXT_PLAIN, UTF_8);

  @Bean
  RouterFunction<ServerResponse> router(
      AsyncEcho async,
      SyncEcho sync,
      PooledEcho pooled,
      Database database,
      R2dbcEcho r2dbc,
      RowStream rows) {
    Map<String, HandlerFunction<ServerResponse>> routes =
        Map.of(
            "/none/", echo(Mono::just),
            "/sync/", echo(val -> Mono.fromCallable(() -> sync.echo(val))),
            "/pooled/", echo(pooled::echo),
            "/async/", echo(val -> Mono.fromCompletionStage(async.echo(val))),
            "/database/",
                echo(
                    val ->
                        Mono.fromCompletionStage(
                            database.sql("select $1 as t", val).one(String.class))),
            "/r2dbc/", echo(r2dbc::echo),
            "/stream/", request -> text().body(rows.lines(rowCount(request)), String.class));
    // Patterns would be tried in turn, and charge each route for those before it.
    return request -> {
      String path = request.requestPath().pathWithinApplication().value();
      return request.method().equals(HttpMethod.GET)
          ? Mono.justOrEmpty(routes.get(path.substring(0, path.lastIndexOf('/') + 1)))
          : Mono.empty();
    };
  }

  private static HandlerFunction<ServerResponse> echo(Function<String, Mono<String>> way) {
    return request -> way.apply(lastSegment(request)).flatMap(val -> text().bodyValue(val));
  }

  private static ServerResponse.BodyBuilder text() {
    return ServerResponse.ok().contentType(TEXT);
  }

  /** A path variable would lose everything from a semicolon on. */
  private static String lastSegment(ServerRequest request) {
    String path = request.requestPath().value();
    // The HTTP server reads unescaped bytes as Latin-1, which would garble UTF-8.
    for (int i = 0; i < path.length(); i++) {
      if (path.charAt(i) > '~') {
        throw new ServerWebInputException("Percent-encode all but ASCII in a URL, as UTF-8.");
      }
    }
    try {
      return PercentEncoding.decode(path.substring(path.lastIndexOf('/') + 1));
    } catch (IllegalArgumentException e) {
      throw new ServerWebInputException(String.valueOf(e.getMessage()));
    }
  }

  private static long rowCount(ServerRequest request) {
    String n = lastSegment(request);
    if (!n.matches("[0-9]{1,18}")) {
      throw new ServerWebInputException(
          "The n of /stream/{n} must be a whole number of at most 18 digits, such as 1000.");
    }
    return Long.parseLong(n);
  }
}
