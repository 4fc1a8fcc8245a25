package dev.penstock.benchmarks.pool;

/** What one request does. */
enum Work {
  READ,
  /** A read by key, of which one in a hundred takes 100 ms. */
  MIXED_READ,
  /** A read by key that takes 200 ms. */
  SLOW_READ,
  /** A read under a tenant's setting, which row-level security obeys. */
  TENANT_READ,
  /** An insert that commits by itself. */
  INSERT,
  /** A read, and then an insert of its result. */
  TRANSACTION;

  boolean stores() {
    return this == INSERT || this == TRANSACTION;
  }

  boolean isSlowAmongFast(int key) {
    return this == MIXED_READ && key % 100 == 0;
  }

  /** The statement that reads this key's value. */
  String readSql(int key) {
    if (this == SLOW_READ) {
      return Schema.READ_IN_200_MS;
    }
    return isSlowAmongFast(key) ? Schema.READ_IN_100_MS : Schema.READ;
  }

  /** A count of rows for an insert, and else the value that was read. */
  int rightAnswer(int key) {
    return this == INSERT ? 1 : Schema.valueOf(key);
  }
}
