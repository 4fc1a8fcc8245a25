package dev.penstock.faults;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.testkit.ScriptedConnection;
import dev.penstock.testkit.ScriptedServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.incubator.sql2.Session;

/** Meets more than would fit in the heap of the JVM that {@link OverloadTest} starts for it. */
final class SmallHeap {
  private static final String FLOOD =
      "do $$ begin for i in 1..20000 loop raise notice '%', repeat('x', 4000); end loop; end $$";

  private SmallHeap() {}

  /** Takes a URL, and prints what came of each transport. */
  public static void main(String[] args) throws IOException {
    for (Transport transport : Transport.values()) {
      System.out.printf(
          "%s: %s notices, then %s%n",
          transport, flood(transport.applyTo(args[0])), claimAGigabyte(transport));
    }
  }

  private static int flood(String url) {
    var heard = new AtomicInteger();
    try (Database db = Penstock.builder().url(url).onNotice(n -> heard.incrementAndGet()).build();
        Session session = db.dataSource().getSession()) {
      var throughAdba = session.operation(FLOOD).submit().getCompletionStage();
      await(db.script(FLOOD));
      await(throughAdba);
    }
    return heard.get();
  }

  private static String claimAGigabyte(Transport transport) throws IOException {
    try (var server = ScriptedServer.start(Transport.IDENTITY);
        Database db = Penstock.connect(transport.applyTo(server.url()))) {
      var answer = db.sql("select 1").count();
      ScriptedConnection client = server.accept().logIn();
      client.expect("select 1");
      client.sendBytes(ByteBuffer.allocate(1 << 20).put((byte) 'D').putInt(1_000_000_000).array());
      client.hangUp();
      return ((PenstockException) failure(answer)).getSqlState();
    }
  }
}
