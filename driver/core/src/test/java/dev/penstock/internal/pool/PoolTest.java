package dev.penstock.internal.pool;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.PoolStats;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.common.Use;
import dev.penstock.internal.fake.FakeNetwork;
import dev.penstock.internal.net.Connection;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Who gets which connection, and when. */
class PoolTest {
  private static final Duration PATIENCE = ofSeconds(30);
  private static final Duration LIFETIME = ofMinutes(30);
  private static final Duration IDLE_LIMIT = ofMinutes(10);

  private final FakeNetwork network = new FakeNetwork();
  private final Pool pool =
      new Pool(
          new PoolLimits(2, "maxConnections", 2, 0, LIFETIME, IDLE_LIMIT), network, network.clock);

  private final class Client implements Borrower {
    final Waiter waiter;
    Connection connection;
    PenstockException refusal;

    Client(Use use, long since) {
      waiter = new Waiter(this, network.settings, use, false, PATIENCE, since);
      pool.request(waiter);
      network.settle();
    }

    @Override
    public void onConnection(Connection lent) {
      connection = lent;
    }

    @Override
    public void onRefused(PenstockException reason) {
      refusal = reason;
    }

    boolean waits() {
      return connection == null && refusal == null;
    }

    void release() {
      pool.release(connection);
      network.settle();
    }
  }

  private Client ask(Use use) {
    return new Client(use, network.clock.nanoTime());
  }

  private List<Client> fill(Use use) {
    return List.of(ask(use), ask(use));
  }

  @Test
  void itOpensAConnectionOnlyWhenNoneIsIdle() {
    Client first = ask(Use.STATEMENT);
    first.release();

    assertThat(ask(Use.TRANSACTION).connection).isSameAs(first.connection);
    assertThat(ask(Use.STATEMENT).connection).isNotNull().isNotSameAs(first.connection);
    assertThat(ask(Use.STATEMENT).waits()).isTrue();
    assertThat(network.connections).hasSize(2);
  }

  @Test
  void whoeverBeganToWaitFirstIsServedFirst() {
    List<Client> holders = fill(Use.STATEMENT);
    network.pass(ofMillis(1));
    Client transaction = ask(Use.TRANSACTION);
    Client statement = ask(Use.STATEMENT);
    Client secondTry = new Client(Use.STATEMENT, 0);

    holders.get(0).release();
    assertThat(secondTry.connection).isSameAs(holders.get(0).connection);
    holders.get(1).release();
    assertThat(transaction.connection).isSameAs(holders.get(1).connection);
    assertThat(statement.waits()).isTrue();
  }

  @Test
  void oneWhoHasWithdrawnIsPassedOver() {
    List<Client> holders = fill(Use.SESSION);
    Client gone = ask(Use.SESSION);
    Client next = ask(Use.SESSION);

    assertThat(pool.withdraw(gone.waiter)).isTrue();
    assertThat(pool.stats(0, 0)).isEqualTo(new PoolStats(2, 2, 0, 1, 0));
    holders.get(0).release();

    assertThat(gone.waits()).isTrue();
    assertThat(next.connection).isNotNull();
    assertThat(pool.withdraw(next.waiter)).isFalse();
  }

  @Test
  void aWaitEndsAtItsLimitAndSaysWhatHoldsThePool() {
    fill(Use.TRANSACTION);
    Client late = ask(Use.TRANSACTION);

    network.pass(PATIENCE.minusMillis(1));
    assertThat(late.waits()).isTrue();
    network.pass(ofMillis(1));

    assertThat(late.refusal)
        .hasMessageContainingAll("2 of 2 busy (2 transactions)", "maxConnections");
    assertThat(pool.stats(0, 0).timeouts()).isOne();
  }

  @Test
  void aQueueThatMovesFailsNobody() {
    Client holder = fill(Use.TRANSACTION).get(0);
    List<Client> queue = Stream.generate(() -> ask(Use.TRANSACTION)).limit(5).toList();

    for (Client next : queue) {
      network.pass(PATIENCE.minusSeconds(1));
      holder.release();
      assertThat(next.connection).isNotNull();
      holder = next;
    }
  }

  @Test
  void theRescueConnectionOpensForAStatementThatWaitsForBodiesAndGoesAgain() {
    fill(Use.TRANSACTION);
    Client transaction = ask(Use.TRANSACTION);
    Client statement = ask(Use.STATEMENT);

    network.pass(ofMillis(99));
    assertThat(statement.waits()).isTrue();
    network.pass(ofMillis(1));
    assertThat(statement.connection).isNotNull();

    statement.release();
    assertThat(transaction.waits()).isTrue();
    network.pass(ofMillis(1020));
    assertThat(statement.connection.isOpen()).isFalse();
  }

  @Test
  void thereIsNoRescueWhileAStatementHoldsAConnection() {
    ask(Use.TRANSACTION);
    ask(Use.STATEMENT);
    Client statement = ask(Use.STATEMENT);

    network.pass(ofSeconds(10));

    assertThat(statement.waits()).isTrue();
  }

  @Test
  void workThatOvertookASecondTryDoesNotCountAgainstIt() {
    ask(Use.STATEMENT);
    network.pass(ofMillis(2));
    ask(Use.TRANSACTION);
    Client secondTry = new Client(Use.STATEMENT, ofMillis(1).toNanos());
    Client later = ask(Use.STATEMENT);

    network.pass(ofMillis(99));
    assertThat(secondTry.waits()).isTrue();
    network.pass(ofMillis(1));
    assertThat(secondTry.connection).isNotNull();

    secondTry.release();
    network.pass(ofSeconds(10));
    assertThat(later.waits()).isTrue();
    assertThat(network.openConnections()).isEqualTo(2);
  }

  @Test
  void failedLoginsBackOffAndThePoolRecovers() {
    network.loginFailure = Failures.of(Failures.CANNOT_CONNECT, "down");

    for (int i = 0; i < 1000; i++) {
      assertThat(ask(Use.STATEMENT).refusal).isSameAs(network.loginFailure);
      network.pass(ofMillis(2));
    }
    // Four at once, then after 160, 320, 500, 500 and 500 milliseconds.
    assertThat(network.connections).hasSize(9);

    network.loginFailure = null;
    network.pass(ofMillis(500));
    assertThat(ask(Use.STATEMENT).connection).isNotNull();
  }

  @Test
  void aFullServerIsWaitedOutOnTheConnectionsThereAre() {
    Client holder = ask(Use.TRANSACTION);
    network.loginFailure = Failures.of(Failures.TOO_MANY_CONNECTIONS, "full");
    Client next = ask(Use.TRANSACTION);

    network.pass(ofSeconds(5));
    assertThat(next.waits()).isTrue();
    holder.release();

    assertThat(next.connection).isSameAs(holder.connection);
  }

  @Test
  void aLostConnectionMakesRoomForANewOne() {
    Client holder = fill(Use.TRANSACTION).get(0);
    Client next = ask(Use.TRANSACTION);

    holder.connection.close();
    network.settle();

    assertThat(next.connection).isSameAs(network.connections.get(2));
  }

  @Test
  void anIdleConnectionGoesAtItsLimitAndAnOldOneWhenItComesBack() {
    List<Client> clients = fill(Use.SESSION);
    network.pass(ofMillis(1));
    clients.get(0).release();

    network.pass(IDLE_LIMIT.minusMillis(1));
    assertThat(network.openConnections()).isEqualTo(2);
    network.pass(LIFETIME);
    assertThat(clients.get(0).connection.isOpen()).isFalse();
    assertThat(clients.get(1).connection.isOpen()).isTrue();

    clients.get(1).release();
    assertThat(network.openConnections()).isZero();
  }

  @Test
  void closingEndsIdleConnectionsNowAndOthersOnTheirReturn() {
    List<Client> clients = fill(Use.SESSION);
    clients.get(0).release();

    pool.close();
    network.settle();
    assertThat(network.openConnections()).isOne();

    clients.get(1).release();
    assertThat(network.openConnections()).isZero();
  }
}
