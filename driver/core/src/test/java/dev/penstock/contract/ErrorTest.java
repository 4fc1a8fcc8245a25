package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.query;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.submit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.error.PenstockException;
import java.util.Arrays;
import java.util.List;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.SqlSkippedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErrorTest extends Fixture {
  @Test
  void serverErrorHasItsStateMessageAndSql() {
    SqlException error = assertFails(execute(session, DIVIDE_BY_ZERO), "22012");
    assertThat(error).hasMessage("division by zero");
    assertThat(fields(error)).containsExactly("22012", 22012, DIVIDE_BY_ZERO, -1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"select * from missing", "select 'é🐘🐘' from missing"})
  void positionIsAnIndexIntoTheJavaString(String sql) {
    assertThat(fields(assertFails(execute(session, sql), "42P01")))
        .containsExactly("42P01", -1, sql, sql.indexOf("missing"));
  }

  @Test
  void subclassExposesTheServersOtherFields() {
    String raise =
        """
        do $$ begin raise 'oh' using detail = 'd', hint = 'h', schema = 's', table = 't',
          column = 'c', datatype = 'y', constraint = 'k'; end $$""";
    var e = (PenstockException) assertFails(execute(session, raise), "P0001");
    assertThat(e).hasMessage("oh");
    assertThat(List.of(e.getSeverity(), e.getDetail(), e.getHint(), e.getRoutine()))
        .containsExactly("ERROR", "d", "h", "exec_stmt_raise");
    assertThat(
            List.of(e.getSchema(), e.getTable(), e.getColumn(), e.getDataType(), e.getConstraint()))
        .containsExactly("s", "t", "c", "y", "k");
    assertThat(e.getWhere()).contains("inline_code_block");
  }

  @Test
  void errorAfterSomeRowsFailsTheOperation() {
    assertFails(submit(query(session, "select 1 / (5000 - generate_series(1, 9999))")), "22012");
    assertUsable(session);
  }

  @Test
  void skipCopiesTheFieldsOfASqlExceptionOnly() {
    var reason = new SqlException("why", null, "22012", 22012, "sql", 2);
    var other = new ArithmeticException();
    assertThat(new SqlSkippedException(reason)).hasMessage("why").cause().isSameAs(reason);
    assertThat(fields(new SqlSkippedException(reason))).containsExactly("22012", 22012, "sql", 2);
    assertThat(List.of(new SqlSkippedException(other), new SqlException(other)))
        .allSatisfy(
            error -> {
              assertThat(error).cause().isSameAs(other);
              assertThat(fields(error)).containsExactly(null, -1, null, -1);
            });
  }

  private static List<Object> fields(SqlException e) {
    return Arrays.asList(e.getSqlState(), e.getVendorCode(), e.getSqlString(), e.getPosition());
  }
}
