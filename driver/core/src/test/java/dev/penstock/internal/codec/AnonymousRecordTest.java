package dev.penstock.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.type.Range;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AnonymousRecordTest extends Fixture {
  record Node(int value, Node next) {}

  record Mixed(String text, Instant at, Duration span, List<LocalDate> days, Range<Long> ids) {}

  record Day(LocalDate day) {}

  record Local(LocalDateTime time) {}

  record Length(Duration span) {}

  @Test
  void fieldsFillComponentsByPosition() {
    assertThat(one(Node.class, "select (1, (2, null))")).isEqualTo(new Node(1, new Node(2, null)));
    assertThat(
            one(
                Mixed.class,
                "select ('a \"b\"', timestamptz 'epoch', interval '-1 day +2:00',"
                    + " array[date 'epoch', null], int8range(1, 3))"))
        .isEqualTo(
            new Mixed(
                "a \"b\"",
                Instant.EPOCH,
                Duration.ofHours(-22),
                Arrays.asList(LocalDate.EPOCH, null),
                Range.closedOpen(1L, 3L)));
  }

  @Test
  void fieldOfAnotherTypeIsRefused() {
    Map.of(
            "row(localtimestamp)", Day.class,
            "row(now())", Local.class,
            "row(5)", Length.class,
            "row(current_date)", Length.class,
            "row(1.5, null)", Node.class,
            "row(1)", Node.class)
        .forEach(
            (row, type) ->
                assertThatThrownBy(() -> one(type, "select " + row + " as culprit"), row)
                    .hasMessageContaining("Cannot read column \"culprit\""));
  }
}
