package jdk.incubator.sql2;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Stands in for a driver: runs the API's default methods, and notes the calls that they make. */
final class Recorder {
  final List<String> calls = new ArrayList<>();
  final List<Object> arguments = new ArrayList<>();
  private final Set<String> refused;

  /** The named methods throw IllegalStateException. */
  Recorder(String... refused) {
    this.refused = Set.of(refused);
  }

  <T> T fake(Class<T> type) {
    return fake(type, "");
  }

  /** Calls are noted as "origin.method", where the origin is the call that made the receiver. */
  private <T> T fake(Class<T> type, String origin) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          String name = method.getName();
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, args);
          } else if (method.getDeclaringClass() == Object.class) {
            return name.equals("equals") ? proxy == args[0] : method.invoke(origin);
          } else if (name.equals("getCompletionStage")) {
            return CompletableFuture.completedFuture(origin);
          } else if (refused.contains(name)) {
            throw new IllegalStateException(name);
          }
          calls.add(origin.isEmpty() ? name : origin + "." + name);
          arguments.addAll(args == null ? List.of() : Arrays.asList(args));
          Class<?> result = method.getReturnType();
          if (result == boolean.class) {
            return true;
          }
          return result.isInstance(proxy) && !origin.isEmpty()
              ? proxy
              : fake(result, result == Submission.class ? origin : name);
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
