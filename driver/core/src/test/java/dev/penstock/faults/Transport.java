package dev.penstock.faults;

import dev.penstock.testkit.Identity;

/** Whether a connection is encrypted. */
enum Transport {
  PLAIN("disable"),
  TLS("require");

  static final Identity IDENTITY = Identity.named("localhost").selfSigned();

  private final String sslMode;

  Transport(String sslMode) {
    this.sslMode = sslMode;
  }

  /** Takes a URL that has no options yet. */
  String applyTo(String url) {
    return url + "?sslmode=" + sslMode;
  }
}
