package dev.penstock.connecting;

import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.Identity;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ServerOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;

/** The server with TLS that these tests share, and ways to reach it from an empty environment. */
final class Servers {
  static final Identity AUTHORITY = Identity.named("Test CA").authority().selfSigned();
  static final Identity STRANGER = Identity.named("Another CA").authority().selfSigned();
  static final Identity SERVER =
      Identity.named("common.test")
          .alternativeNames("db.test", "*.wild.test", "127.0.0.1")
          .signedBy(AUTHORITY);
  static final Identity CLIENT = Identity.named("by_cert").signedBy(AUTHORITY);
  static final Path ROOT = AUTHORITY.certificateFile();

  /** Containers often have no ::1. */
  static final boolean HAS_IPV6 = hasIpv6();

  static final PostgresServer SECURE = start();

  /** Pairs that log in to the secure server, to which a test adds its own. */
  static final String APP =
      "host=127.0.0.1 port=%d dbname=shop user=app password=secret ".formatted(SECURE.port());

  private Servers() {}

  private static PostgresServer start() {
    ServerOptions options =
        new ServerOptions()
            .tls(SERVER)
            .clientAuthority(AUTHORITY)
            .unixSocket()
            .hba(
                "hostnossl all only_tls all reject",
                "hostssl all only_plain all reject",
                "hostssl all by_cert all cert",
                "host all by_cert all reject",
                "host all by_trust all trust",
                "host all by_md5 all md5",
                "host all by_password all password");
    PostgresServer server = PostgresServer.start(HAS_IPV6 ? options.ipv6() : options);
    run(server, "create database shop");
    run(server, "create database app");
    run(
        server,
        """
        create role app login password 'secret';
        create role only_tls login password 'secret';
        create role only_plain login password 'secret';
        create role by_password login password 'secret';
        create role rotating login password 'first';
        create role spaced login password 'two words';
        create role colon login password 'a:b\\c';
        create role odd login password 'p@s?s+/''%&';
        create role asking login password 'wh?y';
        create role half login password '\u00bd\u00a0cup';
        create role by_cert login;
        create role by_trust login;
        set password_encryption = md5;
        create role by_md5 login password 'secret'
        """);
    return server;
  }

  private static boolean hasIpv6() {
    try {
      return NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void run(PostgresServer server, String script) {
    try (Database db = builder(server.url()).build()) {
      await(db.script(script));
    }
  }

  static Database.Builder builder(String string) {
    return Penstock.builder().url(string).property(ENVIRONMENT, Map.of());
  }

  static String ask(Database.Builder builder, String sql) {
    try (Database db = builder.build()) {
      return await(db.sql(sql).one(String.class));
    }
  }

  /** "tls" or "plain". */
  static String transport(Database.Builder builder) {
    return ask(
        builder,
        "select case when ssl then 'tls' else 'plain' end from pg_stat_ssl"
            + " where pid = pg_backend_pid()");
  }

  static String transport(String string) {
    return transport(builder(string));
  }

  /** The message with which connecting fails. */
  static String refusal(Database.Builder builder, String sqlState) {
    try (Database db = builder.build()) {
      return assertFails(db.sql("select 1").count(), sqlState).getMessage();
    }
  }

  static String refusal(String string, String sqlState) {
    return refusal(builder(string), sqlState);
  }

  static Path writePrivately(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
  }
}
