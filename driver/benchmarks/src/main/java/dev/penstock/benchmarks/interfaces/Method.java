package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.Contender;
import dev.penstock.benchmarks.interfaces.Trial.Transport;
import dev.penstock.benchmarks.interfaces.Trial.Work;
import java.util.List;

/** The contenders: a client, and the arguments that choose how it fetches. */
enum Method {
  LIBPQ(Program.LIBPQ),
  LIBPQ_SINGLE(Program.LIBPQ, "-a"),
  LIBPQ_COPY(Program.LIBPQ, "-y"),
  LIBPQ_PREPARED(Program.LIBPQ, "-r"),
  LIBPQ_PIPELINE(Program.LIBPQ, "-r", "-w", "256"),
  ODBC(Program.ODBC),
  ODBC_PREPARED(Program.ODBC, "-r"),
  PGJDBC(Program.PGJDBC),
  PGJDBC_COPY(Program.PGJDBC, "-y"),
  PGJDBC_PREPARED(Program.PGJDBC, "-r"),
  /** Penstock prepares its statements unless it is told not to. */
  PENSTOCK(Program.PENSTOCK, "-r"),
  PENSTOCK_STREAM(Program.PENSTOCK, "-r", "-a"),
  PENSTOCK_COPY(Program.PENSTOCK, "-y"),
  PENSTOCK_UNPREPARED(Program.PENSTOCK),
  PENSTOCK_PIPELINE(Program.PENSTOCK, "-r", "-w", "256");

  enum Program {
    LIBPQ,
    ODBC,
    PGJDBC,
    PENSTOCK
  }

  final Program program;

  @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
  private final List<String> flags;

  Method(Program program, String... flags) {
    this.program = program;
    this.flags = List.of(flags);
  }

  Contender contender() {
    String name = Trial.word(this);
    return switch (program) {
      case LIBPQ, ODBC -> Contender.reference(name);
      case PGJDBC -> Contender.peer(name, "postgresql");
      case PENSTOCK -> Contender.penstock(name);
    };
  }

  boolean suits(Trial trial) {
    if (program == Program.PGJDBC && trial.transport() == Transport.SOCKET) {
      return false;
    }
    return switch (this) {
      case LIBPQ_PREPARED,
          LIBPQ_PIPELINE,
          ODBC_PREPARED,
          PGJDBC_PREPARED,
          PENSTOCK_UNPREPARED,
          PENSTOCK_PIPELINE ->
          trial.repeats();
      // A list of all those rows does not fit the heap that Penstock is held to.
      case PENSTOCK -> trial.work() != Work.LARGE;
      default -> true;
    };
  }

  List<String> flags(Work work) {
    boolean fasterWithCursor = (this == PGJDBC || this == ODBC) && work == Work.LARGE;
    return fasterWithCursor ? List.of("-a") : flags;
  }
}
