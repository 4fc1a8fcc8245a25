package dev.penstock.contract;

import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static jdk.incubator.sql2.AdbaSessionProperty.READ_ONLY;
import static jdk.incubator.sql2.AdbaSessionProperty.TRANSACTION_ISOLATION;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import jdk.incubator.sql2.DataSource;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IsolationTest extends Fixture {
  private static final String ISOLATION = "show transaction_isolation";

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void isolationGovernsEveryTransaction(TransactionIsolation level) {
    Session isolated = sessionWith(TRANSACTION_ISOLATION, level);
    var autocommitted = value(isolated, ISOLATION);
    isolated.transactionCompletion();
    assertThat(List.of(await(autocommitted), await(value(isolated, ISOLATION))))
        .containsOnly(level.name().toLowerCase(Locale.ROOT).replace('_', ' '));
  }

  @Test
  void isolationLeftOpenIsTheServers() {
    setDatabaseDefault("default_transaction_isolation = 'repeatable read'");
    assertThat(
            Stream.of(
                    attached(builder()),
                    sessionWith(TRANSACTION_ISOLATION, TransactionIsolation.NONE),
                    sessionWith(TRANSACTION_ISOLATION, TransactionIsolation.READ_COMMITTED))
                .map(each -> await(value(each, ISOLATION))))
        .containsExactly("repeatable read", "repeatable read", "read committed");
  }

  @Test
  void readOnlyGovernsEveryTransactionOfEveryBorrower() {
    DataSource source = open(builder().sessionProperty(READ_ONLY, true));
    for (int borrower = 0; borrower < 2; borrower++) {
      Session reader = source.getSession();
      assertFails(insert(reader, 1), "25006");
      reader.transactionCompletion();
      assertFails(insert(reader, 1), "25006");
      await(reader.closeOperation());
    }
  }
}
