package dev.penstock.api;

/**
 * Where a database is, as it was configured. Of several hosts this is the first, whichever is in
 * use.
 *
 * @param host a name, a numeric address, or the folder of a Unix socket
 */
public record ServerAddress(String host, int port, String database) {}
