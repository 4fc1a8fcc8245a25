package dev.penstock.benchmarks.client;

/** Where a client connects. Login is never measured, so the server trusts the user. */
public record Address(String host, int port, String database, String user) {
  public Address withPort(int other) {
    return new Address(host, other, database, user);
  }

  String jdbcUrl() {
    return "jdbc:postgresql://" + host + ":" + port + "/" + database;
  }
}
