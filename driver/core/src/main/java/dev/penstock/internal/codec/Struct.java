package dev.penstock.internal.codec;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import jdk.incubator.sql2.SqlStruct;
import org.jspecify.annotations.Nullable;

/** A record or a class with {@link SqlStruct}: its members, their SQL names, and its maker. */
final class Struct {
  private static final ClassValue<Struct> ALL =
      new ClassValue<>() {
        @Override
        protected Struct computeValue(Class<?> type) {
          return new Struct(type);
        }
      };

  private static final Pattern WORD_START =
      Pattern.compile("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");
  private static final Pattern UNDERSCORE = Pattern.compile("_(\\p{Alnum})");

  /** The getter is for {@link Handles#call}. */
  record Member(String name, String sqlName, Type type, MethodHandle getter) {}

  /** The members' values at one moment, which stand for the object inside a {@link Frozen}. */
  record Values(List<@Nullable Object> members) {}

  final Class<?> type;
  final List<Member> members;

  private Struct(Class<?> type) {
    this.type = type;
    SqlStruct annotation = type.getAnnotation(SqlStruct.class);
    Map<String, String> declared = new LinkedHashMap<>();
    if (annotation != null) {
      for (SqlStruct.Field field : annotation.fields()) {
        declared.put(field.javaFieldName(), field.sqlFieldName());
      }
    }
    List<Member> found = new ArrayList<>();
    for (RecordComponent each :
        type.isRecord() ? type.getRecordComponents() : new RecordComponent[0]) {
      String sqlName =
          Objects.requireNonNullElse(declared.remove(each.getName()), snakeCase(each.getName()));
      MethodHandle getter = Handles.unary(Handles.of(each.getAccessor()));
      found.add(new Member(each.getName(), sqlName, each.getGenericType(), getter));
    }
    if (type.isRecord() && !declared.isEmpty()) {
      throw new Mismatch(type.getSimpleName() + " lacks the components " + declared.keySet());
    }
    declared.forEach((name, sqlName) -> found.add(Beans.member(type, name, sqlName)));
    members = List.copyOf(found);
  }

  static boolean isStruct(Class<?> type) {
    return type.isRecord() || type.isAnnotationPresent(SqlStruct.class);
  }

  static Struct of(Class<?> type) {
    return ALL.get(type);
  }

  static String snakeCase(String name) {
    return WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  private static String camelCase(String name) {
    return UNDERSCORE.matcher(name).replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
  }

  /** A member as errors name it. */
  String describe(int index) {
    return type.getSimpleName() + "." + members.get(index).name();
  }

  /** A member's value in an object of the class, or in a frozen one. */
  @Nullable Object get(Object owner, int index) {
    return owner instanceof Frozen frozen
        ? ((Values) frozen.content().get()).members().get(index)
        : Handles.call(members.get(index).getter(), owner);
  }

  /** The indexes of the names that match a member best: just one, if all is well. */
  int[] matches(int index, List<String> names) {
    Member member = members.get(index);
    int[] exact = where(names, member.sqlName()::equals);
    if (exact.length == 0) {
      exact = where(names, member.name()::equals);
    }
    return exact.length > 0
        ? exact
        : where(
            names,
            name ->
                name.equalsIgnoreCase(member.sqlName())
                    || name.equalsIgnoreCase(member.name())
                    || camelCase(name).equals(member.name()));
  }

  private static int[] where(List<String> names, Predicate<String> test) {
    int[] found = new int[names.size()];
    int count = 0;
    for (int i = 0; i < found.length; i++) {
      if (test.test(names.get(i))) {
        found[count++] = i;
      }
    }
    return Arrays.copyOf(found, count);
  }

  /** For each member, the index of its name. The last two arguments word the error. */
  int[] placesIn(List<String> names, String noun, String source) {
    int[] places = new int[members.size()];
    for (int i = 0; i < places.length; i++) {
      int[] found = matches(i, names);
      if (found.length != 1) {
        String article = found.length > 1 ? "just one" : noun.startsWith("a") ? "an" : "a";
        throw new Mismatch(
            "%s needs %s %s %s; %s %s"
                .formatted(
                    describe(i),
                    article,
                    noun,
                    members.get(i).sqlName(),
                    source,
                    names.isEmpty() ? "none" : String.join(", ", names)));
      }
      places[i] = found[0];
    }
    return places;
  }

  /** A record's canonical constructor. */
  MethodHandle constructor() {
    Class<?>[] types =
        members.stream().map(member -> JavaTypes.raw(member.type())).toArray(Class<?>[]::new);
    try {
      return Handles.of(type.getDeclaredConstructor(types));
    } catch (NoSuchMethodException e) {
      throw new Mismatch(
          type.getSimpleName() + " needs a constructor that takes nothing, or its fields in order");
    }
  }

  /** Makes objects from Object[]s, each with a value of the given type for each member. */
  Converter reader(Type generic, IntFunction<PgType> types) {
    Function<Object, Object> maker = type.isRecord() ? null : Beans.maker(this);
    if (maker == null) {
      MethodHandle constructor = Handles.spread(constructor());
      maker = values -> Handles.make(constructor, values);
    }
    Target[] targets = new Target[members.size()];
    Arrays.setAll(
        targets,
        i -> new Target(types.apply(i), JavaTypes.resolve(members.get(i).type(), generic)));
    return maker.compose(values -> convert(targets, (Object[]) values))::apply;
  }

  private Object convert(Target[] targets, @Nullable Object[] values) {
    for (int i = 0; i < targets.length; i++) {
      try {
        values[i] = targets[i].read(values[i]);
      } catch (Mismatch e) {
        throw e.inside(describe(i));
      }
    }
    return values;
  }
}
