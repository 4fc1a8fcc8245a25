package dev.penstock.pgadba;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import jdk.incubator.sql2.AdbaType;
import jdk.incubator.sql2.ArrayRowCountOperation;
import jdk.incubator.sql2.MultiOperation;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.OutOperation;
import jdk.incubator.sql2.ParameterizedOperation;
import jdk.incubator.sql2.ParameterizedRowCountOperation;
import jdk.incubator.sql2.ParameterizedRowOperation;
import jdk.incubator.sql2.ParameterizedRowPublisherOperation;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.Result.RowCount;
import jdk.incubator.sql2.RowCountOperation;
import jdk.incubator.sql2.RowOperation;
import jdk.incubator.sql2.RowPublisherOperation;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.Session.Lifecycle;
import jdk.incubator.sql2.Session.SessionLifecycleListener;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;
import org.postgresql.adba.communication.packets.parts.PgAdbaType;
import org.postgresql.adba.util.PgCount;

/**
 * Stands between a program and one of the driver's sessions, groups or operations. Of their hundred
 * or so methods it changes a few, so it is a dynamic proxy.
 */
@SuppressWarnings("unchecked") // an operation's type arguments are erased
final class Adapter implements InvocationHandler {
  /** What is stood in for, each ahead of those that it extends. */
  static final List<Class<?>> ADAPTED =
      List.of(
          Session.class,
          OperationGroup.class,
          ParameterizedRowOperation.class,
          ParameterizedRowCountOperation.class,
          ParameterizedRowPublisherOperation.class,
          RowOperation.class,
          RowPublisherOperation.class,
          ArrayRowCountOperation.class,
          MultiOperation.class,
          OutOperation.class);

  private static final Set<Object> BIT_TYPES =
      Set.of(PgAdbaType.BIT, PgAdbaType.BIT_ARRAY, AdbaType.BIT);

  private static final Function<RowCount, PgCount> TO_PG = count -> new PgCount(count.getCount());

  /** A record, so that the listener can be deregistered. */
  private record Listener(SessionLifecycleListener own, Session session)
      implements SessionLifecycleListener {
    @Override
    public void lifecycleEvent(Session drivers, Lifecycle previous, Lifecycle current) {
      own.lifecycleEvent(session, previous, current);
    }
  }

  private final Object target;
  private final Shown shown;

  /** Whether the counts, if it has any, already reach the program as PgCounts. */
  private boolean countsTaken;

  private boolean hasCollector;
  private boolean isSubmitted;

  /** A session's, from when the program asks for its attach without having submitted it. */
  private @Nullable LateCollector lateCollector;

  private Adapter(Object target, Shown shown) {
    this.target = target;
    this.shown = shown;
  }

  static Session of(Session session, Shown shown) {
    return (Session) adapt(session, shown);
  }

  private static Object adapt(Object made, Shown shown) {
    for (Class<?> type : ADAPTED) {
      if (type.isInstance(made)) {
        return Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, new Adapter(made, shown));
      }
    }
    return made;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // a setter returns the very object
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given)
      throws Throwable {
    Object[] arguments = given == null ? new Object[0] : given;
    if (lateCollector != null && !isSubmitted) {
      if (method.getName().equals("submit")) {
        return submitAttached();
      } else if (method.getName().equals("collect") && !hasCollector && arguments[0] != null) {
        lateCollector.set((Collector<Object, Object, Object>) arguments[0]);
        return proxy;
      }
    }
    Object result;
    try {
      result =
          switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "getProperties" -> shown.beside(((Session) target).getProperties());
            case "set", "outParameter" -> setTyped(method, arguments);
            default -> {
              prepare(proxy, method.getName(), arguments);
              yield method.invoke(target, arguments);
            }
          };
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
    if (result == null || method.getName().equals("submit")) {
      return result; // an operation may be its own Submission
    }
    return result == target ? proxy : adapt(result, shown);
  }

  /** The driver counts a session as submitted once its attach is, and it is its own Submission. */
  private Object submitAttached() {
    isSubmitted = true;
    try {
      return ((Session) target).submit();
    } catch (IllegalStateException already) {
      return target;
    }
  }

  /** Changes the arguments in place. A null is left for the driver to refuse. */
  private void prepare(Object proxy, String method, Object[] arguments) {
    Object first = arguments.length == 0 ? null : arguments[0];
    if (method.equals("submit") || method.equals("attach")) {
      isSubmitted = true;
      if (!countsTaken) {
        yieldCounts();
      }
    } else if (method.equals("attachOperation") && !isSubmitted && lateCollector == null) {
      lateCollector = new LateCollector();
      if (!hasCollector) {
        ((Session) target).collect(lateCollector.forDriver());
      }
    } else if (first == null) {
      return;
    } else if (method.equals("collect") && target instanceof OperationGroup) {
      // A member without a result, such as a publisher that left its own open, adds nothing.
      arguments[0] = Collectors.filtering(Objects::nonNull, (Collector<Object, ?, ?>) first);
      hasCollector = true;
    } else if (method.equals("collect") && target instanceof RowOperation) {
      adaptRows(arguments);
    } else if (method.equals("apply") && target instanceof OutOperation) {
      var processor = (Function<Result.OutColumn, ?>) first;
      arguments[0] = processor.<Result.OutColumn>compose(Cursor::new);
    } else if (method.equals("apply") && target instanceof RowCountOperation) {
      arguments[0] = TO_PG.andThen((Function<RowCount, ?>) first);
      countsTaken = true;
    } else if (method.equals("collect") && target instanceof ArrayRowCountOperation) {
      arguments[0] = Collectors.mapping(TO_PG, (Collector<RowCount, ?, ?>) first);
      countsTaken = true;
    } else if (method.equals("onCount") || method.equals("onRows")) {
      var handler = (BiConsumer<Integer, Object>) first;
      arguments[0] = (BiConsumer<Integer, Object>) (n, op) -> handler.accept(n, adapt(op, shown));
    } else if (method.equals("subscribe") && arguments[1] instanceof CompletionStage<?> stage) {
      CompletableFuture<?> result = stage.toCompletableFuture();
      arguments[0] = new Finisher((Flow.Subscriber<Result.RowColumn>) first, result);
      arguments[1] = result;
    } else if (method.endsWith("registerLifecycleListener")) {
      arguments[0] = new Listener((SessionLifecycleListener) first, (Session) proxy);
    }
  }

  /** The arguments are a collector, or a supplier and an accumulator. */
  private static void adaptRows(Object[] arguments) {
    if (arguments.length == 1) {
      var collector = (Collector<Result.RowColumn, ?, ?>) arguments[0];
      arguments[0] = Collectors.mapping((Result.RowColumn row) -> new Cursor(row), collector);
    } else if (arguments[1] != null) {
      var own = (BiConsumer<Object, Result.RowColumn>) arguments[1];
      arguments[1] =
          (BiConsumer<Object, Result.RowColumn>) (all, row) -> own.accept(all, new Cursor(row));
    }
  }

  /** With no processor or collector, the counts themselves are the result. */
  private void yieldCounts() {
    countsTaken = true;
    if (target instanceof RowCountOperation) {
      ((RowCountOperation<Object>) target).apply(TO_PG);
    } else if (target instanceof ArrayRowCountOperation) {
      ((ArrayRowCountOperation<Object>) target)
          .collect(Collectors.mapping(TO_PG, Collectors.toList()));
    }
  }

  private Object setTyped(Method method, Object[] arguments) throws ReflectiveOperationException {
    int last = arguments.length - 1;
    if (method.getParameterTypes()[last] == SqlType.class) {
      if (arguments[last] instanceof PgAdbaType type && type.getJavaType() == Object.class) {
        arguments[last] = AdbaType.OTHER;
      } else if (last == 2 && BIT_TYPES.contains(Objects.requireNonNullElse(arguments[last], ""))) {
        arguments[1] = Bits.toDigits(arguments[1]);
      } else if (arguments[last] == AdbaType.FLOAT) {
        arguments[last] = PgAdbaType.FLOAT; // the driver's is a float8
      }
      return method.invoke(target, arguments);
    }
    String id = (String) arguments[0];
    Object value = arguments[1];
    if (target instanceof ParameterizedOperation<?> operation) {
      PgAdbaType type = Values.typeOf(value);
      return type == null ? method.invoke(target, arguments) : operation.set(id, value, type);
    }
    // A batch's values have the type of the first that is not null.
    if ((value instanceof Object[] array ? Arrays.asList(array) : value) instanceof List<?> all) {
      PgAdbaType type =
          all.stream().filter(Objects::nonNull).findFirst().map(Values::typeOf).orElse(null);
      if (type != null) {
        return ((ArrayRowCountOperation<?>) target).set(id, all, type);
      }
    }
    return method.invoke(target, arguments);
  }
}
