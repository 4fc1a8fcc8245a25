package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.NoSuchElementException;
import java.util.stream.StreamSupport;
import jdk.incubator.sql2.Result.Column;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnTest {
  private final Column row = cursor("abcd", 2);

  @Test
  void readsAsTheDefaultClass() {
    assertThat(row.<String>get()).isEqualTo("b");
  }

  @Test
  void movesEitherWay() {
    assertThat(row.next() == row).isTrue();
    assertThat(row.index()).isEqualTo(3);
    assertThat(row.next(-2).index()).isEqualTo(1);
    assertThat(row.next(0).hasNext()).isTrue();
    assertThat(row.next(3).hasNext()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, -2, -3, Integer.MAX_VALUE, Integer.MIN_VALUE})
  void staysPutRatherThanLeaveTheRow(int offset) {
    assertThatThrownBy(() -> row.next(offset)).isInstanceOf(NoSuchElementException.class);
    assertThat(row.index()).isEqualTo(2);
  }

  @Test
  void visitsCopiesOfTheCurrentColumnAndTheRest() {
    var visited = new ArrayList<Column>();

    row.forEach(visited::add);
    row.iterator().forEachRemaining(visited::add);
    StreamSupport.stream(row.spliterator(), false).forEach(visited::add);

    assertThat(visited.stream().map(column -> column.get(String.class)))
        .containsExactly("bcdbcdbcd".split(""));
    assertThat(row.index()).isEqualTo(2);
  }

  @Test
  void withNoColumnsThereIsNothingToVisitOrMoveTo() {
    Column empty = cursor("", 0);

    assertThat(empty.hasNext()).isFalse();
    assertThat(empty.iterator().hasNext()).isFalse();
    assertThatIllegalStateException().isThrownBy(empty::next);
  }

  /** A cursor with one letter in each column. */
  private static Column cursor(String letters, int start) {
    int[] index = {start};
    InvocationHandler handler =
        (proxy, method, args) ->
            method.isDefault()
                ? InvocationHandler.invokeDefault(proxy, method, args)
                : switch (method.getName()) {
                  case "index" -> index[0];
                  case "numberOfValuesRemaining" -> letters.length() - index[0];
                  case "javaType" -> String.class;
                  case "get" ->
                      ((Class<?>) args[0]).cast(letters.substring(index[0] - 1, index[0]));
                  case "clone" -> cursor(letters, index[0]);
                  case "at" -> {
                    index[0] = (int) args[0];
                    yield proxy;
                  }
                  default -> throw new UnsupportedOperationException(method.getName());
                };
    return (Column)
        Proxy.newProxyInstance(
            Column.class.getClassLoader(), new Class<?>[] {Column.class}, handler);
  }
}
