package dev.penstock.internal.mapping.reflect;

import dev.penstock.internal.codec.base.ConversionException;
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
import java.util.function.Predicate;
import java.util.regex.Pattern;
import jdk.incubator.sql2.SqlStruct;
import org.jspecify.annotations.Nullable;

/** A record or a class with {@link SqlStruct}: its members, their SQL names, and its maker. */
public final class MappedClass {
  private static final ClassValue<MappedClass> ALL =
      new ClassValue<>() {
        @Override
        protected MappedClass computeValue(Class<?> type) {
          return new MappedClass(type);
        }
      };

  private static final Pattern WORD_START =
      Pattern.compile("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");
  private static final Pattern UNDERSCORE = Pattern.compile("_(\\p{Alnum})");

  /** The getter is for {@link Handles#call}. */
  public record Member(String name, String sqlName, Type type, MethodHandle getter) {}

  public final Class<?> type;
  public final List<Member> members;

  private MappedClass(Class<?> type) {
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
      throw new ConversionException(
          "the @SqlStruct of "
              + type.getSimpleName()
              + " names the components "
              + declared.keySet()
              + ", which it lacks");
    }
    declared.forEach((name, sqlName) -> found.add(Beans.member(type, name, sqlName)));
    members = List.copyOf(found);
  }

  public static boolean isMapped(Class<?> type) {
    return type.isRecord() || type.isAnnotationPresent(SqlStruct.class);
  }

  public static MappedClass of(Class<?> type) {
    return ALL.get(type);
  }

  public static String snakeCase(String name) {
    return WORD_START.matcher(name).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  private static String camelCase(String name) {
    return UNDERSCORE.matcher(name).replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
  }

  /** A member as errors name it. */
  public String describe(int index) {
    return type.getSimpleName() + "." + members.get(index).name();
  }

  /** A member's value in an object of the class. */
  public @Nullable Object get(Object owner, int index) {
    return Handles.call(members.get(index).getter(), owner);
  }

  /** The indexes of the names that match a member best: just one, if all is well. */
  public int[] matches(int index, List<String> names) {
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
  public int[] indexesIn(List<String> names, String noun, String source) {
    int[] indexes = new int[members.size()];
    for (int i = 0; i < indexes.length; i++) {
      int[] found = matches(i, names);
      if (found.length != 1) {
        String article = found.length > 1 ? "just one" : noun.startsWith("a") ? "an" : "a";
        throw new ConversionException(
            "%s needs %s %s %s; %s %s"
                .formatted(
                    describe(i),
                    article,
                    noun,
                    members.get(i).sqlName(),
                    source,
                    names.isEmpty() ? "none" : String.join(", ", names)));
      }
      indexes[i] = found[0];
    }
    return indexes;
  }

  /** A record's canonical constructor. */
  public MethodHandle constructor() {
    Class<?>[] types =
        members.stream().map(member -> JavaTypes.raw(member.type())).toArray(Class<?>[]::new);
    try {
      return Handles.of(type.getDeclaredConstructor(types));
    } catch (NoSuchMethodException e) {
      throw new ConversionException(
          "the driver finds no way to make " + type.getSimpleName(),
          "Give it a constructor that takes nothing, or one that takes its fields in order");
    }
  }

  /** A function that makes an object of an Object[] with a value for each member. */
  public Function<Object, Object> factory() {
    Function<Object, Object> bySetters = type.isRecord() ? null : Beans.maker(this);
    if (bySetters != null) {
      return bySetters;
    }
    MethodHandle constructor = Handles.spread(constructor());
    return values -> Handles.make(constructor, values);
  }
}
