package dev.penstock.spring;

import org.springframework.boot.testcontainers.service.connection.ContainerConnectionDetailsFactory;
import org.springframework.boot.testcontainers.service.connection.ContainerConnectionSource;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Reads the connection details of a Testcontainers container with {@code @ServiceConnection}. */
final class ContainerDetailsFactory
    extends ContainerConnectionDetailsFactory<PostgreSQLContainer, PenstockConnectionDetails> {

  @Override
  protected PenstockConnectionDetails getContainerConnectionDetails(
      ContainerConnectionSource<PostgreSQLContainer> source) {
    return new Details(source);
  }

  private static final class Details extends ContainerConnectionDetails<PostgreSQLContainer>
      implements PenstockConnectionDetails {
    Details(ContainerConnectionSource<PostgreSQLContainer> source) {
      super(source);
    }

    @Override
    public String getUrl() {
      return getContainer().getJdbcUrl();
    }

    @Override
    public String getUsername() {
      return getContainer().getUsername();
    }

    @Override
    public String getPassword() {
      return getContainer().getPassword();
    }
  }
}
