package dev.penstock.benchmarks.client;

/** Where a client connects. The server trusts the user. */
public record Address(String host, int port, String database, String user) {
  public Address withPort(int other) {
    return new Address(host, other, database, user);
  }

  public String jdbcUrl() {
    return "jdbc:postgresql://" + host + ":" + port + "/" + database;
  }
}
