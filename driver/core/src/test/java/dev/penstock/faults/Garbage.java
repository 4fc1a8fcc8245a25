package dev.penstock.faults;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;

/** Bytes that no PostgreSQL server sends, and whose first few already show it. */
enum Garbage {
  NOISE("9f3ce107b2d4556a00ff"),
  HTTP(HexFormat.of().formatHex("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(US_ASCII))),
  NEGATIVE_LENGTH("44ffffffff"),
  TWO_GIGABYTE_LENGTH("447fffffff"),
  LONG_UNKNOWN_MESSAGE("7800010000"),
  LONG_READY_FOR_QUERY("5a00100000");

  private final String hex;

  Garbage(String hex) {
    this.hex = hex;
  }

  byte[] bytes() {
    return HexFormat.of().parseHex(hex);
  }
}
