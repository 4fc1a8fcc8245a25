package dev.penstock.internal.settings;

import java.util.List;
import java.util.stream.Stream;

/**
 * An option of libpq or pgjdbc that Penstock does not act on.
 *
 * @param harmless the values that ask for nothing more than Penstock does anyway
 * @param advice what to say about any other value
 */
record Unsupported(String key, List<String> harmless, String advice) {
  /** Hints that change no result and ask for no protection. Any value is accepted. */
  static final List<String> IGNORED =
      List.of(
          "adaptiveFetch",
          "adaptiveFetchMaximum",
          "adaptiveFetchMinimum",
          "assumeMinServerVersion",
          "binaryTransfer",
          "databaseMetadataCacheFields",
          "databaseMetadataCacheFieldsMiB",
          "defaultRowFetchSize",
          "disableColumnSanitiser",
          "hostRecheckSeconds",
          "loggerFile",
          "loggerLevel",
          "logUnclosedConnections",
          "max_protocol_version",
          "maxSendBufferSize",
          "preparedStatementCacheQueries",
          "preparedStatementCacheSizeMiB",
          "reWriteBatchedInserts",
          "sslcompression",
          "sslResponseTimeout",
          "supa",
          "tcpNoDelay");

  private static final String NO_GSS = "Penstock has no GSSAPI or Kerberos; use TLS and SCRAM";
  private static final String USE_CONTEXT = "Give the builder an SSLContext";
  private static final String USE_SUPPLIER = "For tokens, give the builder a password supplier";
  private static final String USE_PROXY = "Connect to a proxy's port or Unix socket";

  static final List<Unsupported> ALL =
      Stream.of(
              accepting("gssencmode", NO_GSS, "disable", "allow", "prefer"),
              accepting("gssdelegation", NO_GSS, "0"),
              accepting("krbsrvname", NO_GSS, "postgres"),
              accepting("gsslib", NO_GSS, "gssapi"),
              refused(NO_GSS, "kerberosServerName", "jaasApplicationName"),
              refused(USE_SUPPLIER, "authenticationPluginClassName"),
              refused(
                  "Get the token in the application, and give the builder's oauthToken a supplier",
                  "oauth_issuer",
                  "oauth_client_id",
                  "oauth_client_secret",
                  "oauth_scope"),
              refused("Give the password", "scram_client_key", "scram_server_key"),
              refused("Guard the socket's folder with its permissions", "requirepeer"),
              refused(USE_CONTEXT, "sslhostnameverifier", "sslfactoryarg", "sslkeylogfile"),
              refused("Use sslpassword", "sslpasswordcallback"),
              refused(USE_PROXY, "socketFactory", "socketFactoryArg", "cloudSqlInstance"),
              accepting("replication", "Penstock runs only SQL", "0", "false", "off", "no"),
              accepting("tcp_user_timeout", "Java cannot set it; use network_timeout", "0"),
              accepting(
                  "client_encoding", "Penstock speaks UTF8", "UTF8", "UTF-8", "unicode", "auto"),
              accepting("min_protocol_version", "Penstock speaks protocol 3.0", "3.0"),
              accepting("protocolVersion", "Penstock speaks protocol 3.0", "3", "3.0"),
              accepting("stringtype", "The server infers a String's type", "unspecified"),
              accepting("logServerErrorDetail", "Errors keep all that the server sent", "true"),
              accepting("autosave", "Nest a transaction to get a savepoint", "never"),
              accepting("preferQueryMode", "Behind a pooler, use transaction_pooling", "extended"),
              accepting("readOnlyMode", "read_only covers all statements", "always", "transaction"),
              accepting("sslaccept", "Use sslmode=verify-full", "accept_invalid_certs"))
          .flatMap(options -> options)
          .toList();

  private static Stream<Unsupported> accepting(String key, String advice, String... harmless) {
    return Stream.of(new Unsupported(key, List.of(harmless), advice));
  }

  private static Stream<Unsupported> refused(String advice, String... keys) {
    return Stream.of(keys).map(key -> new Unsupported(key, List.of(), advice));
  }

  void check(Given given) {
    if (!given.value().isEmpty() && harmless.stream().noneMatch(given.value()::equalsIgnoreCase)) {
      throw given.bad(
          (harmless.isEmpty()
                  ? "is not supported. "
                  : "is supported only as " + String.join(" or ", harmless) + ". ")
              + advice);
    }
  }
}
