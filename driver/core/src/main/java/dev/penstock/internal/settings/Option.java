package dev.penstock.internal.settings;

import java.util.Locale;

/** The options that no property stands for. A key is the constant's name in lower case. */
enum Option {
  HOST,
  HOSTADDR,
  PORT,
  DBNAME,
  TARGET_SESSION_ATTRS,
  LOAD_BALANCE_HOSTS,
  KEEPALIVES,
  KEEPALIVES_IDLE,
  KEEPALIVES_INTERVAL,
  KEEPALIVES_COUNT,
  TRANSACTION_POOLING,
  SERVICE,
  PASSFILE,
  REQUIRE_AUTH,
  CHANNEL_BINDING,
  OPTIONS,
  CURRENT_SCHEMA,
  FALLBACK_APPLICATION_NAME,
  SSLMODE,
  SSLNEGOTIATION,
  SSLROOTCERT,
  SSLCRL,
  SSLCRLDIR,
  SSLCERT,
  SSLKEY,
  SSLPASSWORD,
  SSLCERTMODE,
  SSLSNI,
  SSL_MIN_PROTOCOL_VERSION,
  SSL_MAX_PROTOCOL_VERSION,
  SSLFACTORY;

  String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
