package dev.penstock.spring;

import java.lang.reflect.Method;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import org.springframework.aop.SpringProxy;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAttribute;

/**
 * Keeps a blocking transaction from beginning for a method that returns a Mono or Flux, whose work
 * would run after the commit. Spring tells a manager only the method's name, so its return type is
 * taken from the proxy's frame on the stack. It needs Reactor.
 */
final class ReactiveMethods {
  private static final ClassValue<Set<String>> NAMES =
      new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> proxy) {
          return Stream.of(proxy.getDeclaredMethods())
              .filter(method -> Publisher.class.isAssignableFrom(method.getReturnType()))
              .map(Method::getName)
              .collect(Collectors.toUnmodifiableSet());
        }
      };

  private ReactiveMethods() {}

  static void refuse(TransactionDefinition definition) {
    String name = definition.getName();
    if (definition instanceof TransactionAttribute && name != null && isReactive(name)) {
      throw new IllegalTransactionStateException(
          name
              + " returns a Mono or Flux, whose work would run after a blocking transaction has"
              + " committed. It needs a reactive transaction manager: add R2DBC, or declare a"
              + " PenstockReactiveTransactionManager.");
    }
  }

  private static boolean isReactive(String name) {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .filter(frame -> SpringProxy.class.isAssignableFrom(frame.getDeclaringClass()))
                    .findFirst())
        .filter(frame -> NAMES.get(frame.getDeclaringClass()).contains(frame.getMethodName()))
        .filter(frame -> name.endsWith("." + frame.getMethodName()))
        .filter(frame -> Publisher.class.isAssignableFrom(frame.getMethodType().returnType()))
        .isPresent();
  }
}
