package dev.penstock.types;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.type.Range;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Results whose names or types are not quite those that Java asks for. */
class LooseResultTest extends Fixture {
  @Test
  void anAliasThatTheServerFoldsMatchesItsComponent() {
    record User(int userId) {}
    assertThat(one(User.class, "select 7 as userId")).isEqualTo(new User(7));
  }

  @Test
  void aPaddedLabelIsItsConstant() {
    assertReads("'NEW'::char(10)", Thread.State.class, Thread.State.NEW);
    assertUnreadable("'NEW '::text", Thread.State.class);
  }

  @Test
  void aNumberThatNeedsRoundingSaysHow() {
    assertUnreadable("1 / 3.0", double.class, "::float8");
    assertReads("19.99", double.class, 19.99);
    assertUnreadable("1e-400", double.class);
    assertUnreadable("1.23456789012345e-320", double.class);
    assertUnreadable("1e400", double.class);
  }

  @Test
  void bracketsInAnAnonymousRowAreRangesOnlyIfRangesAreAskedFor() {
    record Id(int id) {}
    record Ids(List<Id> all) {}
    record Texts(List<String> all) {}
    record Ranges(List<Range<Integer>> all) {}
    assertReads("row(array[row(1), row(2)])", Ids.class, new Ids(List.of(new Id(1), new Id(2))));
    assertReads("row(array['[a]', 'b'])", Texts.class, new Texts(List.of("[a]", "b")));
    assertUnreadable("row(array['(a', 'b)'])", Texts.class, "named composite");
    Ranges ranges = new Ranges(List.of(Range.closedOpen(1, 3)));
    assertReads("row('{[1,3)}'::int4multirange)", Ranges.class, ranges);
    assertReads("row(array[int4range(1, 3)])", Ranges.class, ranges);
  }
}
