package dev.penstock.everyday;

import dev.penstock.api.Database;
import dev.penstock.flow.PublisherRules;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class PublishTckTest extends Fixture {
  private Database current;

  @TestFactory
  Stream<DynamicTest> publishFollowsTheFlowRules() {
    current = open(builder());
    return new PublisherRules<>(sql -> current.sql(sql).publish(Long.class), this::startAfresh)
        .tests();
  }

  private void startAfresh() {
    current.close();
    current = open(builder());
  }
}
