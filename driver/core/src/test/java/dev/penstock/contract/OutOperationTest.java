package dev.penstock.contract;

import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.submit;
import static jdk.incubator.sql2.AdbaType.INTEGER;
import static jdk.incubator.sql2.AdbaType.LONG_VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.List;
import jdk.incubator.sql2.Result.OutColumn;
import org.junit.jupiter.api.Test;

class OutOperationTest extends Fixture {
  @Test
  void procedureTakesATypedNullUnlessTheIdIsSet() {
    observer.run(
        """
        create procedure p(inout total int, inout label text) language sql
        as $$ select total + 1, coalesce(label, 'was null') $$""");
    var call =
        session
            .outOperation("call p($1, $2)")
            .outParameter("$1", INTEGER)
            .set("$1", 41)
            .outParameter("$2", LONG_VARCHAR)
            .apply(out -> List.of(out.get(int.class), out.at("label").get(String.class)));
    assertThat(await(call)).isEqualTo(List.of(42, "was null"));
  }

  @Test
  void outParameterNeedsNoPlaceholder() {
    var call = session.outOperation("select abs($1)").set("$1", -3).outParameter("$2", INTEGER);
    assertThat(await(call.apply(out -> out.get(int.class)))).isEqualTo(3);
  }

  @Test
  void outParameterIsDeclaredOnce() {
    var call = session.outOperation("").outParameter("$1", INTEGER);
    assertThatIllegalStateException().isThrownBy(() -> call.outParameter("1", INTEGER));
  }

  @Test
  void noRowHasNoColumnsAndSeveralFail() {
    assertThat(await(session.outOperation("table t").apply(OutColumn::index))).isEqualTo(0);
    assertFails(submit(session.outOperation("values (1), (2)").apply(OutColumn::index)), "21000");
    assertThat(await(session.<Object>outOperation("select 1"))).isNull();
  }
}
