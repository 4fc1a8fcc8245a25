package jdk.incubator.sql2;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each convenience method of a LOB or a reference submits the operation of the same name. */
class HandleTest {
  static Stream<Method> conveniences() {
    return Stream.of(SqlBlob.class, SqlClob.class, SqlRef.class)
        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
        .filter(Method::isDefault);
  }

  @ParameterizedTest
  @MethodSource("conveniences")
  void submitsItsTwin(Method method) throws Exception {
    var driver = new Recorder();
    Object handle = driver.fake(method.getDeclaringClass());
    List<Object> samples = List.of(new byte[] {1}, "text", handle);
    Object[] arguments =
        Stream.of(method.getParameterTypes())
            .map(type -> samples.stream().filter(type::isInstance).findFirst().orElse(7L))
            .toArray();
    String twin = method.getName() + "Operation";

    Object result = method.invoke(handle, arguments);

    assertThat(driver.calls).containsExactly(twin, twin + ".submit");
    assertThat(driver.arguments).containsExactly(arguments);
    if (result instanceof CompletableFuture<?> stage) {
      assertThat(stage.join()).isEqualTo(twin);
    } else {
      assertThat(result).isSameAs(method.getReturnType() == void.class ? null : handle);
    }
  }
}
