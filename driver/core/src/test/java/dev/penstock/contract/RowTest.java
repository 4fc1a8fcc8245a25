package dev.penstock.contract;

import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Queries.row;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import jdk.incubator.sql2.Result.Column;
import jdk.incubator.sql2.Result.RowColumn;
import org.junit.jupiter.api.Test;

class RowTest extends Fixture {
  private RowColumn abcd() {
    return row(session, "select 1 as a, 2 as b, 3 as c, 4 as d");
  }

  @Test
  void rowsOwnTheirDataAndKnowTheirNumber() {
    List<RowColumn> rows =
        await(query(session, "select n, repeat(n::text, 50) from generate_series(0, 4999) n"));
    await(execute(session, "select repeat('x', 1000000)"));
    await(session.closeOperation());
    assertThat(rows.size()).isEqualTo(5000);
    for (int n = 0; n < rows.size(); n++) {
      RowColumn row = rows.get(n);
      assertThat(row.rowNumber()).isEqualTo(n);
      assertThat(row.get(int.class)).isEqualTo(n);
      assertThat(row.at(2).get(String.class)).isEqualTo(String.valueOf(n).repeat(50));
    }
  }

  @Test
  void atMovesThisCursorByPositionOrLabel() {
    RowColumn row = abcd();
    assertThat(row.index()).isOne();
    assertThat((Object) row.at(3)).isSameAs(row);
    assertThat(row.identifier()).isEqualTo("c");
    assertThat(row.at(-1).identifier()).isEqualTo("d");
    assertThat(row.at(-4).identifier()).isEqualTo("a");
    assertThat((Object) row.at("B")).isSameAs(row);
    assertEachThrows(
        NoSuchElementException.class,
        () -> row.at(0),
        () -> row.at(5),
        () -> row.at(-5),
        () -> row.at("e"));
    assertThat(row.get(int.class)).isEqualTo(2);
  }

  @Test
  void exactLabelWinsAndAnAmbiguousOneIsRefused() {
    RowColumn row = row(session, "select 1 as \"id\", 2 as \"ID\", 3 as twin, 4 as twin, 5 as é");
    assertThat(Stream.of("id", "ID", "é").map(label -> row.at(label).index()))
        .containsExactly(1, 2, 5);
    assertEachThrows(NoSuchElementException.class, () -> row.at("Id"), () -> row.at("twin"));
  }

  @Test
  void nextMovesEitherWayButNeverOutOfRange() {
    RowColumn row = abcd();
    assertThat(row.numberOfValuesRemaining()).isEqualTo(3);
    assertThat(List.of(row.next().index(), row.next(0).index(), row.next(2).index()))
        .containsExactly(2, 2, 4);
    assertThat(row.hasNext()).isFalse();
    assertThat(row.numberOfValuesRemaining()).isZero();
    assertEachThrows(
        NoSuchElementException.class,
        row::next,
        () -> row.next(-4),
        () -> row.next(-5),
        () -> row.next(Integer.MAX_VALUE));
    assertThat(row.next(-3).index()).isOne();
    assertThat(row.hasNext()).isTrue();
  }

  @Test
  void iterationVisitsCopiesOfTheCurrentColumnAndTheRest() {
    Column row = abcd().at(2);
    var visited = new ArrayList<Column>();
    row.forEach(visited::add);
    row.iterator().forEachRemaining(visited::add);
    row.spliterator().forEachRemaining(visited::add);
    assertThat(visited.stream().map(Column::identifier).collect(joining())).isEqualTo("bcdbcdbcd");
    assertThat(row.index()).isEqualTo(2);
  }

  @Test
  void cloneIsIndependent() {
    Column row = abcd().at(2);
    Column copy = row.clone();
    assertThat(copy.next().identifier()).isEqualTo("c");
    assertThat(row.identifier()).isEqualTo("b");
  }

  @Test
  void sliceIsANewCursorOnSomeColumns() {
    Column row = abcd().at(3);
    assertThat(labels(row.slice(2))).isEqualTo("cd");
    assertThat(labels(row.slice(-2))).isEqualTo("ab");
    assertThat(labels(row.slice(-1))).isEqualTo("b");
    assertThat(labels(row.slice(2).next().slice(-1))).isEqualTo("c");

    Column slice = row.slice(2).at(-1);
    assertThat(List.of(slice.index(), slice.absoluteIndex(), row.index())).containsExactly(2, 4, 3);
    assertEachThrows(
        NoSuchElementException.class,
        () -> row.slice(3),
        () -> row.slice(-3),
        () -> row.slice(Integer.MAX_VALUE),
        () -> row.slice(Integer.MIN_VALUE),
        () -> slice.at("a"),
        () -> slice.at(3),
        () -> slice.next(-2));
  }

  @Test
  void lengthIsOfCharactersOrBytes() {
    String sql = "select 'héé'::text, 'héé'::varchar, 'héé'::bytea, 1";
    for (RowColumn row : List.of(row(session, sql), row(session, sql))) {
      assertThat(Stream.of(1, 2, 3).map(n -> row.at(n).length())).containsExactly(3L, 3L, 5L);
      assertEachThrows(UnsupportedOperationException.class, () -> row.at(4).length());
    }
  }

  @Test
  void rowWithoutColumnsCannotMoveOrBeRead() {
    RowColumn row = row(session, "select");
    assertThat(List.of(row.index(), row.absoluteIndex(), row.numberOfValuesRemaining()))
        .containsOnly(0);
    assertThat(labels(row)).isEmpty();
    assertThat(row.iterator().hasNext()).isFalse();
    assertEachThrows(
        IllegalStateException.class,
        row::get,
        row::next,
        row::identifier,
        () -> row.get(String.class),
        () -> row.at(1),
        () -> row.at("a"));
  }

  @Test
  void cancelMakesARowTheLastButOnlyFromItsCallback() {
    var kept = new ArrayList<RowColumn>();
    await(
        session
            .rowOperation("select generate_series(1, 10000)")
            .collect(
                () -> kept,
                (rows, row) -> {
                  rows.add(row);
                  if (row.rowNumber() == 2) {
                    row.cancel();
                  }
                }));
    assertThat(kept.size()).isEqualTo(3);
    assertEachThrows(IllegalStateException.class, kept.get(0)::cancel, abcd()::cancel);
  }

  private static String labels(Column from) {
    return StreamSupport.stream(from.spliterator(), false)
        .map(Column::identifier)
        .collect(joining());
  }
}
