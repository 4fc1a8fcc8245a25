package dev.penstock.internal.adba.lob;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.internal.mapping.Parameters;
import java.util.Objects;
import jdk.incubator.sql2.Result;

/** A large object on the server. Each step is one statement, so none needs a transaction. */
record LargeObject(long oid) implements LobContent {
  private static final String OPEN_TO_READ = " from pg_catalog.lo_open($1, 262144) fd";
  private static final String OPEN_TO_WRITE = " from pg_catalog.lo_open($1, 131072) fd";

  private Parameters parameters() {
    return new Parameters().set(0, oid, Parameters.OID);
  }

  private static <T> T first(Result.Column row, Class<T> type) {
    return Objects.requireNonNull(row.get(type));
  }

  @Override
  public LobStep<Long> length() {
    return new LobStep.Query<>(
        "select pg_catalog.lo_lseek64(fd, 0, 2), pg_catalog.lo_close(fd)" + OPEN_TO_READ,
        parameters(),
        row -> first(row, Long.class));
  }

  @Override
  public LobStep<String> read(long offset, int count) {
    return new LobStep.Query<>(
        "select pg_catalog.lo_get($1, $2, $3)",
        parameters().set(1, offset, null).set(2, count, null),
        row -> new String(first(row, byte[].class), ISO_8859_1));
  }

  @Override
  public LobStep<Integer> write(long offset, String data) {
    return new LobStep.Query<>(
        "select pg_catalog.lo_put($1, $2, $3)",
        parameters().set(1, offset, null).set(2, data.getBytes(ISO_8859_1), null),
        row -> data.length());
  }

  @Override
  public LobStep<Long> truncate(long length) {
    return new LobStep.Query<>(
        "select pg_catalog.lo_truncate64(fd, $2), pg_catalog.lo_close(fd)" + OPEN_TO_WRITE,
        parameters().set(1, length, null),
        row -> length);
  }

  /** The server searches in memory, and refuses if over 1 GB of the object is left. */
  @Override
  public LobStep<Long> find(LobContent target, long offset) {
    Parameters parameters = parameters().set(1, offset, null);
    if (target instanceof LargeObject other) {
      parameters.set(2, other.oid, Parameters.OID);
    } else {
      parameters.set(2, ((PrivateCopy) target).content().getBytes(ISO_8859_1), null);
    }
    return new LobStep.Query<>(
        "select case when sought = '' then 0"
            + " else position(sought in pg_catalog.lo_get($1, $2, 2147483647)) end from"
            + (target instanceof LargeObject ? " pg_catalog.lo_get($3)" : " cast($3 as bytea)")
            + " sought",
        parameters,
        row -> {
          long position = first(row, Long.class);
          return position == 0 ? -1 : offset + position - 1;
        });
  }
}
