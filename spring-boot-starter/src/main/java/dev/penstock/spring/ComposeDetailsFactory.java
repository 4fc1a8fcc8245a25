package dev.penstock.spring;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.docker.compose.core.RunningService;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionDetailsFactory;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionSource;

/** Reads the connection details of a Docker Compose service that runs the image postgres. */
final class ComposeDetailsFactory
    extends DockerComposeConnectionDetailsFactory<PenstockConnectionDetails> {
  private static final int PORT = 5432;

  ComposeDetailsFactory() {
    super("postgres");
  }

  @Override
  protected PenstockConnectionDetails getDockerComposeConnectionDetails(
      DockerComposeConnectionSource source) {
    return new Details(source.getRunningService());
  }

  private static final class Details extends DockerComposeConnectionDetails
      implements PenstockConnectionDetails {
    private final RunningService service;

    Details(RunningService service) {
      super(service);
      this.service = service;
    }

    @Override
    public String getUrl() {
      String database = variable("POSTGRES_DB", "POSTGRESQL_DATABASE").orElse(getUsername());
      String host = service.host().contains(":") ? "[" + service.host() + "]" : service.host();
      return "postgresql://%s:%s/%s"
          .formatted(
              host,
              service.ports().get(PORT),
              URLEncoder.encode(database, StandardCharsets.UTF_8).replace("+", "%20"));
    }

    @Override
    public String getUsername() {
      return variable("POSTGRES_USER", "POSTGRESQL_USERNAME").orElse("postgres");
    }

    @Override
    public @Nullable String getPassword() {
      return variable("POSTGRES_PASSWORD", "POSTGRESQL_PASSWORD").orElse(null);
    }

    /** The official image's name for it, and Bitnami's. */
    private Optional<String> variable(String... names) {
      return Stream.of(names)
          .flatMap(name -> Stream.ofNullable(service.env().get(name)))
          .findFirst();
    }
  }
}
