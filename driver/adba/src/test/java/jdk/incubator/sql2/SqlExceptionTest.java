package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlExceptionTest {
  private final SqlException error = new SqlException("bad", null, "42601", 42601, "selec", 3);

  @Test
  void aSkipCopiesTheErrorThatCausedIt() {
    var skip = new SqlSkippedException(error);

    assertThat(skip).hasMessage("bad").cause().isSameAs(error);
    assertThat(details(skip)).containsExactly("42601", 42601, "selec", 3);
  }

  @Test
  void aBareCauseLeavesTheDetailsUnknown() {
    Throwable cause = new IOException("reset");

    for (SqlException wrapper : List.of(new SqlException(cause), new SqlSkippedException(cause))) {
      assertThat(wrapper).hasMessageContaining("reset").cause().isSameAs(cause);
      assertThat(details(wrapper)).containsExactly(null, -1, null, -1);
    }
  }

  private static List<Object> details(SqlException e) {
    return Arrays.asList(e.getSqlState(), e.getVendorCode(), e.getSqlString(), e.getPosition());
  }
}
