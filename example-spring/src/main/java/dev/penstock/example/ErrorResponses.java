package dev.penstock.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.r2dbc.spi.R2dbcException;
import java.sql.SQLException;
import jdk.incubator.sql2.SqlException;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebInputException;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Answers bad input with 400 and a failing database with 503, each with its reason as text. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
class ErrorResponses implements WebExceptionHandler {
  @Override
  public Mono<Void> handle(ServerWebExchange exchange, Throwable error) {
    ServerHttpResponse response = exchange.getResponse();
    if (error instanceof ServerWebInputException badInput) {
      return answer(response, HttpStatus.BAD_REQUEST, String.valueOf(badInput.getReason()));
    }
    if (!(error instanceof SqlException
        || error instanceof SQLException
        || error instanceof R2dbcException)) {
      return Mono.error(error);
    }
    if (response.isCommitted()) {
      // Spring would take a cause such as "connection reset" for the client's hang-up, and end
      // the body as if it were whole. Any other error breaks the connection.
      var broken = new IllegalStateException("The database failed in the middle of a response");
      broken.addSuppressed(error);
      return Mono.error(broken);
    }
    String reason = "The database is unavailable: " + error.getMessage();
    return answer(response, HttpStatus.SERVICE_UNAVAILABLE, reason);
  }

  private static Mono<Void> answer(ServerHttpResponse response, HttpStatus status, String reason) {
    response.setStatusCode(status);
    response.getHeaders().setContentType(Routes.TEXT);
    byte[] body = (reason + "\n").getBytes(UTF_8);
    return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
  }
}
