package dev.penstock.internal.settings;

import dev.penstock.internal.common.Durations;
import dev.penstock.internal.net.Host;
import dev.penstock.internal.net.HostKind;
import dev.penstock.internal.net.Route;
import dev.penstock.internal.net.TcpOptions;
import dev.penstock.internal.tls.Addresses;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out which servers to try, and how. */
final class Routes {
  /** Where builds of PostgreSQL put their sockets: those of Linux distributions, and the rest. */
  static final List<String> SOCKET_FOLDERS = List.of("/var/run/postgresql", "/tmp");

  private static final int DEFAULT_PORT = 5432;

  private Routes() {}

  static Route of(Options options, boolean jdbc, boolean readOnly, Duration connectTimeout) {
    return new Route(
        hosts(options, jdbc),
        target(options, readOnly),
        shuffled(options.get(Option.LOAD_BALANCE_HOSTS)),
        connectTimeout,
        cancelTimeout(options.nonEmpty(Option.CANCEL_SIGNAL_TIMEOUT)),
        new TcpOptions(
            count(options, Option.SEND_BUFFER_SIZE, 0),
            count(options, Option.RECEIVE_BUFFER_SIZE, 0),
            options.flag(Option.KEEPALIVES, true),
            count(options, Option.KEEPALIVES_IDLE, 60),
            count(options, Option.KEEPALIVES_INTERVAL, 10),
            count(options, Option.KEEPALIVES_COUNT, 6)));
  }

  private static List<Host> hosts(Options options, boolean jdbc) {
    List<Given> names = split(options.nonEmpty(Option.HOST));
    List<Given> addresses = split(options.nonEmpty(Option.HOSTADDR));
    List<Given> ports = split(options.nonEmpty(Option.PORT));
    int count = Math.max(1, Math.max(names.size(), addresses.size()));
    if (!names.isEmpty() && !addresses.isEmpty() && names.size() != addresses.size()) {
      throw addresses.get(0).bad("must have as many entries as host, which has " + names.size());
    } else if (ports.size() > 1 && ports.size() != count) {
      throw ports.get(0).bad("must have one entry, or as many as host, which has " + count);
    }
    List<Host> hosts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int port = port(entry(ports, ports.size() == 1 ? 0 : i));
      String name = name(entry(names, i));
      Given address = entry(addresses, i);
      if (address == null) {
        hosts.add(new Host(name == null ? defaultHost(port, jdbc) : name, null, port));
      } else if (Addresses.isLiteral(address.value())) {
        String known = name == null || name.startsWith("/") ? address.value() : name;
        hosts.add(new Host(known, address.value(), port));
      } else {
        throw address.bad("must be an IP address. A name goes in host");
      }
    }
    return List.copyOf(hosts);
  }

  private static List<Given> split(@Nullable Given list) {
    return list == null
        ? List.of()
        : List.of(list.text().split(",", -1)).stream().map(list::withValue).toList();
  }

  private static @Nullable Given entry(List<Given> list, int index) {
    return index < list.size() && !list.get(index).value().isEmpty() ? list.get(index) : null;
  }

  private static int port(@Nullable Given port) {
    if (port == null) {
      return DEFAULT_PORT;
    } else if (port.number() < 1 || port.number() > 65_535) {
      throw port.bad("must be from 1 to 65535");
    }
    return port.integer();
  }

  private static @Nullable String name(@Nullable Given host) {
    if (host == null) {
      return null;
    }
    String name = host.value();
    if (name.startsWith("@")) {
      throw host.bad("names an abstract socket, which Java cannot reach. Use a folder or TCP");
    } else if (!name.startsWith("/")
        && !Addresses.isLiteral(name)
        && !name.matches("[^\\s:/@=;\\[\\]]+")) {
      throw host.bad("must be a name, an IP address, or a folder that starts with /");
    }
    return name;
  }

  /** pgjdbc knows no sockets, and a server may have other rules for them. */
  private static String defaultHost(int port, boolean jdbc) {
    return SOCKET_FOLDERS.stream()
        .filter(folder -> !jdbc && Files.exists(Path.of(folder, ".s.PGSQL." + port)))
        .findFirst()
        .orElse("localhost");
  }

  /** The driver's own read_only makes every server look read-only, so then its role decides. */
  private static HostKind target(Options options, boolean readOnly) {
    HostKind kind = options.choice(Option.TARGET_SESSION_ATTRS, HostKind.ANY);
    if (readOnly && kind == HostKind.READ_WRITE) {
      return HostKind.PRIMARY;
    }
    return readOnly && kind == HostKind.READ_ONLY ? HostKind.STANDBY : kind;
  }

  /** libpq's two values, and pgjdbc's. */
  private static boolean shuffled(@Nullable Given balance) {
    return balance != null
        && List.of("random", "true")
            .contains(balance.oneOf(List.of("disable", "random", "false", "true")));
  }

  private static Duration cancelTimeout(@Nullable Given option) {
    Duration limit = option == null ? Duration.ofSeconds(5) : option.duration(ChronoUnit.SECONDS);
    return limit.isZero() ? Durations.FOREVER : limit;
  }

  private static int count(Options options, Option key, int otherwise) {
    Given option = options.nonEmpty(key);
    return option == null ? otherwise : Math.max(0, option.integer());
  }
}
